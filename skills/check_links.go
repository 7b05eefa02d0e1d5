package skills

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

// maxMarkdown bounds what is parsed for links: Markdown has inputs that take quadratic time.
const maxMarkdown = 64 << 10

const maxDestination = 1 << 10

// checkLinks parses the body only if a quick search finds what could be a link to a missing file.
func (l *linter) checkLinks() {
	body := l.text[l.BodyStart:min(len(l.text), l.BodyStart+maxMarkdown)]
	missing := map[string]bool{}
	isMissing := func(destination string) bool {
		file := linkedFile(destination)
		if _, known := missing[file]; file != "" && !known {
			missing[file] = !l.exists(file) && !l.existsInProject(file)
		}
		return missing[file]
	}
	if !mayLinkTo(body, isMissing) {
		return
	}
	markdown := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
	reported := map[string]bool{}
	// The visitor returns no error.
	_ = ast.Walk(markdown.Parse(text.NewReader([]byte(body))), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		destination := destinationOf(node)
		if file := linkedFile(destination); isMissing(destination) && !reported[file] && len(reported) < maxPerRule {
			reported[file] = true
			l.report(ruleLinkMissing, host.All, l.BodyStart+max(node.Pos(), 0),
				"the link leads to "+quoteShort(file)+", which does not exist, so the model cannot open it",
				"add the file, or correct the link")
		}
		return ast.WalkContinue, nil
	})
}

// suppliedFile matches a path to a file that comes with a skill, and not to one that it will write or leaves open.
var suppliedFile = lazy.Pattern("^((?:docs|scripts|references|assets)(?:/[\\w-][\\w.-]*)+\\.[a-z]+)[.,:;]?(?:[\\s`\"')]|$)")

// checkAddresses finds missing files that the body names by the skill's Address, as new and split do, in code or not.
func (l *linter) checkAddresses() {
	folder := filepath.Dir(l.path)
	if !IsScanned(filepath.Dir(folder)) {
		return
	}
	address := addressTail(folder) + "/"
	seen := map[string]bool{}
	for at, reported := l.BodyStart, 0; reported < maxPerRule; {
		i := strings.Index(l.text[at:], address)
		if i < 0 {
			return
		}
		start := at + i
		at = start + len(address)
		match := suppliedFile().FindStringSubmatch(l.text[at:min(len(l.text), at+maxDestination)])
		if match == nil || seen[match[1]] {
			continue
		}
		seen[match[1]] = true
		if l.exists(match[1]) {
			continue
		}
		line, _ := l.position(start)
		reported++
		if !slices.ContainsFunc(l.findings, func(f diag.Finding) bool {
			return f.Rule == ruleLinkMissing.ID && f.Line == line
		}) {
			l.report(ruleLinkMissing, host.All, start, "the skill has no file "+quoteShort(match[1])+", so the model cannot open it",
				"add the file, or correct the path")
		}
	}
}

func destinationOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Link:
		return string(node.Destination)
	case *ast.Image:
		return string(node.Destination)
	}
	return ""
}

// mayLinkTo reports whether anything after "](" or "]:" in body is a destination that matches.
func mayLinkTo(body string, matches func(destination string) bool) bool {
	for {
		_, rest, found := strings.Cut(body, "]")
		body = rest
		if !found {
			return false
		}
		if !strings.HasPrefix(rest, "(") && !strings.HasPrefix(rest, ":") {
			continue
		}
		rest = strings.TrimLeft(rest[1:min(len(rest), maxDestination)], " \t\r\n")
		ends := ") \t\r\n"
		if strings.HasPrefix(rest, "<") {
			rest = rest[1:]
			ends = ">"
		}
		if end := strings.IndexAny(rest, ends); end >= 0 {
			rest = rest[:end]
		}
		if matches(rest) {
			return true
		}
	}
}

// linkedFile returns the relative path that a link names, or "" for a URL, an absolute path or a placeholder.
func linkedFile(destination string) string {
	if end := strings.IndexAny(destination, "#?"); end >= 0 {
		destination = destination[:end]
	}
	if destination == "" || strings.IndexByte("/~", destination[0]) >= 0 || strings.ContainsAny(destination, `:{}<>[]$*\…`) {
		return ""
	}
	file, err := url.PathUnescape(destination)
	// A bare word, as in [title](url), stands for something to fill in.
	if err != nil || !strings.ContainsAny(file, "./") || strings.Contains(file, "...") || strings.HasPrefix(file, "www.") ||
		strings.Contains(file, "path/to/") {
		return ""
	}
	return file
}

// existsInProject serves a link written from the project's root, which is where the model works.
func (l *linter) existsInProject(file string) bool {
	// Wherever the skill lies now, its own files are where such a path says they will be.
	if _, inside, ok := strings.Cut(file, "skills/"+l.Folder+"/"); ok {
		return l.exists(inside)
	}
	return IsScanned(filepath.Dir(filepath.Dir(l.path))) && l.exists(path.Join("../../..", file))
}
