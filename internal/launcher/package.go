package launcher

import (
	"strings"

	"clinectl/internal/lazy"
)

// Registry is a kind of package, named as the MCP Registry names it.
type Registry string

// The registries.
const (
	NPM   Registry = "npm"
	PyPI  Registry = "pypi"
	OCI   Registry = "oci"
	NuGet Registry = "nuget"
)

// Package is a package or an image, as a command line asks for it.
type Package struct {
	Word
	Registry Registry
	Name     string // empty for what does not come from the registry by name: a folder, a git address, an alias
	Version  string // a version, a range, a tag or a digest; empty if the line gives none

	stem string // what precedes an exact version
}

var (
	npmSpec   = lazy.Pattern(`^((?:@[\w~-][\w.~-]*/)?\w[\w.~-]*)(?:@([\w^~<>=*][\w.^~<>=*|+ -]*)?)?$`)
	pypiSpec  = lazy.Pattern(`^([A-Za-z0-9][\w.-]*)(\[[\w., -]*\])? *(?:(@|==)(\w[\w.!+*-]*)|([<>=!~][\w.!+*<>=~, -]*))?$`)
	imageSpec = lazy.Pattern(`^((?:[\w.-]+:\d+/)?\w[\w./-]*)(?::(\w[\w.-]*))?(?:@(sha\d+:[0-9a-f]{64,}))?$`)
	fileName  = lazy.Pattern(`(?i)\.(tgz|tar|tar\.gz|whl|zip|py)$`)

	semanticVersion = lazy.Pattern(`^[v=]?\d+\.\d+\.\d+(?:[-+.][\w.+-]+)?$`)
	pythonVersion   = lazy.Pattern(`^v?\d[\w.!+-]*$`)
	gitCommit       = lazy.Pattern(`[#@][0-9a-f]{40}(?:$|[#&])`)
)

// parsePackage reads a package. A Python package takes separator before a version, unless it has one already.
func parsePackage(registry Registry, word Word, separator string) Package {
	p := Package{Word: word, Registry: registry}
	if registry != OCI && fileName().MatchString(word.Text) {
		return p
	}
	switch registry {
	case PyPI:
		// To uvx, "python" is the interpreter.
		if parts := pypiSpec().FindStringSubmatch(word.Text); parts != nil && parts[1] != "python" {
			if parts[3] != "" {
				separator = parts[3]
			}
			p.Name = parts[1]
			p.Version = parts[4] + parts[5]
			p.stem = parts[1] + parts[2] + separator
		}
	case OCI:
		if parts := imageSpec().FindStringSubmatch(word.Text); parts != nil {
			p.Name = parts[1]
			p.Version = strings.Trim(parts[2]+"@"+parts[3], "@")
			p.stem = parts[1] + ":"
		}
	default:
		if parts := npmSpec().FindStringSubmatch(word.Text); parts != nil {
			p.Name = parts[1]
			p.Version = parts[2]
			p.stem = parts[1] + "@"
		}
	}
	return p
}

// Parse reads a package that stands alone, as it would after the usual launcher of its registry.
func Parse(registry Registry, text string) Package {
	return parsePackage(registry, Word{Text: text}, "@")
}

// IsPinned reports whether each start runs the same release. A range, or a tag such as latest or 1.2, moves.
func (p Package) IsPinned() bool {
	switch {
	case p.Name == "":
		return gitCommit().MatchString(p.Text)
	case p.Registry == PyPI:
		return pythonVersion().MatchString(strings.TrimLeft(p.Version, "= "))
	case p.Registry == OCI && strings.Contains(p.Version, ":"): // a digest
		return true
	}
	return semanticVersion().MatchString(p.Version)
}

// IsLocal reports whether the package is a file or a folder.
func (p Package) IsLocal() bool {
	if p.Name != "" || p.Registry == OCI {
		return false
	}
	for _, prefix := range []string{".", "/", "~", "file:", "${workspaceFolder}"} {
		if strings.HasPrefix(p.Text, prefix) {
			return true
		}
	}
	// To npm, "user/repo" is on GitHub.
	plainPath := !strings.ContainsAny(p.Text, ":@$") &&
		(fileName().MatchString(p.Text) || p.Registry == PyPI && strings.Contains(p.Text, "/"))
	return plainPath || IsWindowsPath(p.Text)
}

// At returns the package's text with another version, or for an image with a tag or a digest.
func (p Package) At(version string) string {
	if p.Registry == OCI && strings.HasPrefix(version, "sha256:") {
		return p.Name + "@" + version
	}
	return p.stem + version
}

var windowsPath = lazy.Pattern(`^(?:[A-Za-z]:(?:\\|/[^/])|\\\\[\w.$?-]+\\)`)

// IsWindowsPath reports whether text starts with a drive or a network share.
func IsWindowsPath(text string) bool {
	return len(text) > 2 && (text[1] == ':' || text[1] == '\\') && windowsPath().MatchString(text)
}

var escapedPath = lazy.Pattern(`^(?:[A-Za-z]:|\.\.?)[\x08\f\n\r\t]\S`)

// IsEscapedPath reports whether text is a Windows path whose first backslash JSON has read as an escape, as in "c:\temp".
func IsEscapedPath(text string) bool {
	return strings.ContainsAny(text, "\b\f\n\r\t") && escapedPath().MatchString(text)
}

var pythonSeparators = lazy.Pattern(`[-_.]+`)

// PythonName returns the one spelling of a Python package's name that an index knows.
func PythonName(name string) string {
	return pythonSeparators().ReplaceAllString(strings.ToLower(name), "-")
}

// Spellings returns the names under which a registry gives the same package. Docker Hub takes an
// image with or without its host, and an official one with or without "library/".
func (p Package) Spellings() []string {
	if p.Registry == PyPI {
		return []string{PythonName(p.Name)}
	}
	if p.Registry != OCI {
		return []string{p.Name}
	}
	short := p.Name
	site, rest, hasSlash := strings.Cut(p.Name, "/")
	switch {
	case hasSlash && has("docker.io index.docker.io registry-1.docker.io", site):
		short = rest
	case hasSlash && (strings.ContainsAny(site, ".:") || site == "localhost"):
		return []string{p.Name}
	}
	spellings := []string{p.Name, "docker.io/" + short}
	if first, _, _ := strings.Cut(short, "/"); !strings.ContainsAny(first, ".:") {
		spellings = append(spellings, short)
	}
	if official := strings.TrimPrefix(short, "library/"); !strings.Contains(official, "/") {
		spellings = append(spellings, official, "library/"+official, "docker.io/library/"+official)
	}
	return spellings
}
