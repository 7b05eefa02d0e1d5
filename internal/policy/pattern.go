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

// Pattern is one item of servers.allow. In it * stands for any text, and in a URL for any text of
// the host or of the path.
type Pattern struct {
	kind string // what precedes the colon
	host string // of a URL, with its port
	glob string
}

// ParsePattern reads "npm:@acme/*" or "https://*.example.com/*".
func ParsePattern(text string) (Pattern, error) {
	kind, glob, _ := strings.Cut(strings.TrimSpace(text), ":")
	p := Pattern{kind: strings.ToLower(kind), glob: strings.TrimSpace(glob)}
	switch p.kind {
	case "http", "https":
		return parseURLPattern(p, text)
	case string(launcher.PyPI):
		p.glob = launcher.PythonName(p.glob)
	case kindPath:
		p.glob = strings.TrimPrefix(withSlashes(p.glob), "./")
	case string(launcher.NPM), string(launcher.OCI), string(launcher.NuGet), kindCommand:
	default:
		const kinds = "npm:, pypi:, oci:, nuget:, path:, command:, http:// or https://"
		return p, fmt.Errorf("%q does not start with %s", text, kinds)
	}
	if p.glob == "" {
		return p, fmt.Errorf("%q names nothing", text)
	}
	return p, nil
}

// parseURLPattern parts the host from the path, which are matched apart.
func parseURLPattern(p Pattern, text string) (Pattern, error) {
	address, hasSlashes := strings.CutPrefix(p.glob, "//")
	host, rest, _ := strings.Cut(address, "/")
	if !hasSlashes || host == "" || strings.ContainsAny(address, "@?#") {
		return p, fmt.Errorf("%q is not a host and a path, such as https://*.example.com/*", redact.URL(text))
	}
	defaultPort := ":443"
	if p.kind == "http" {
		defaultPort = ":80"
	}
	p.host = strings.TrimSuffix(strings.ToLower(host), defaultPort)
	p.glob = "/" + rest
	return p, nil
}

func (p Pattern) matches(subject string) bool {
	if p.kind == kindPath && leavesProject(subject) && !leavesProject(p.glob) {
		return false
	}
	return matchGlob(p.glob, subject)
}

func leavesProject(name string) bool {
	goesUp := name == ".." || strings.HasPrefix(name, "../")
	return goesUp || path.IsAbs(name) || strings.HasPrefix(name, "~") || launcher.IsWindowsPath(name)
}

func withSlashes(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// matchesURL reads the address as Cline's client does.
func (p Pattern) matchesURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme() != p.kind || !matchGlob(p.host, parsed.Host()) {
		return false
	}
	known, _, hasVariable := strings.Cut(address, "${")
	if hasVariable && !strings.Contains(known, "?") {
		// A variable could hold any host or path, so it must follow the host, and any path must be allowed.
		followsHost := strings.Count(known, "/") > 2
		return followsHost && p.glob == "/*"
	}
	return matchGlob(p.glob, parsed.Pathname())
}

func matchGlob(glob, text string) bool {
	expression := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$"
	matched, _ := regexp.MatchString(expression, text) // quoted text always compiles
	return matched
}
