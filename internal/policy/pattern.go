package policy

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/nlnwa/whatwg-url/url"

	"clinectl/internal/launcher"
	"clinectl/internal/redact"
)

const (
	kindPath    = "path"
	kindCommand = "command"
)

// Pattern is one item of servers.allow. In it * stands for any text, and in a URL for any text of the host or of the path.
type Pattern struct{ kind, host, glob string }

// ParsePattern reads "npm:@acme/*" or "https://*.example.com/*".
func ParsePattern(text string) (Pattern, error) {
	kind, glob, _ := strings.Cut(strings.TrimSpace(text), ":")
	p := Pattern{kind: strings.ToLower(kind), glob: strings.TrimSpace(glob)}
	switch p.kind {
	case "http", "https":
		address, hasSlashes := strings.CutPrefix(p.glob, "//")
		host, rest, _ := strings.Cut(address, "/")
		p.host = strings.ToLower(host)
		p.glob = "/" + rest
		if !hasSlashes || host == "" || strings.ContainsAny(address, "@?#") {
			return p, fmt.Errorf("%q is not a host and a path, such as https://*.example.com/*", redact.URL(text))
		}
		p.host = strings.TrimSuffix(p.host, map[string]string{"http": ":80", "https": ":443"}[p.kind])
	case string(launcher.PyPI):
		p.glob = launcher.PythonName(p.glob)
	case kindPath:
		p.glob = strings.TrimPrefix(strings.ReplaceAll(p.glob, `\`, "/"), "./")
	case string(launcher.NPM), string(launcher.OCI), string(launcher.NuGet), kindCommand:
	default:
		return p, fmt.Errorf("%q does not start with npm:, pypi:, oci:, nuget:, path:, command:, http:// or https://", text)
	}
	if p.glob == "" {
		return p, fmt.Errorf("%q names nothing", text)
	}
	return p, nil
}

func (p Pattern) matches(subject string) bool {
	leavesProject := func(name string) bool {
		return name == ".." || strings.HasPrefix(name, "../") || path.IsAbs(name) || strings.HasPrefix(name, "~") ||
			launcher.IsWindowsPath(name)
	}
	if p.kind == kindPath && leavesProject(subject) && !leavesProject(p.glob) {
		return false
	}
	return matchGlob(p.glob, subject)
}

// matchesURL reads the address as Cline's client does. A reference could hold any host or path, so it may stand only where that
// is harmless.
func (p Pattern) matchesURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme() != p.kind || !matchGlob(p.host, parsed.Host()) {
		return false
	}
	if known, _, refers := strings.Cut(address, "${"); refers && !strings.Contains(known, "?") {
		return p.glob == "/*" && strings.Count(known, "/") > 2
	}
	return matchGlob(p.glob, parsed.Pathname())
}

func matchGlob(glob, text string) bool {
	expression := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$"
	matched, _ := regexp.MatchString(expression, text) // quoted text always compiles
	return matched
}
