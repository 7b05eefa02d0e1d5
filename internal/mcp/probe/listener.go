package probe

import (
	"errors"
	"fmt"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

var (
	announcement = lazy.Pattern(`(?i)\b(?:listen|running|serving|started|starting|available|ready|endpoint|url)`)
	localAddress = lazy.Pattern(`(?i)(?:(https?)://)?` +
		`(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]| ):|\bport:? )` + `(\d{2,5})\b(/[\w/-]*)?`)
)

// announcedListener returns the URL on this machine at which a program says that it listens, or "".
func announcedListener(output string) string {
	for line := range strings.Lines(output) {
		found := localAddress().FindStringSubmatch(line)
		isOtherProtocol := found != nil && found[1] == "" && strings.Contains(line, "://")
		if found == nil || isOtherProtocol || !announcement().MatchString(line) {
			continue
		}
		scheme := "http"
		port := found[2]
		path := found[3]
		if strings.EqualFold(found[1], "https") {
			scheme = "https"
		}
		if len(path) <= 1 {
			path = "/mcp"
		}
		return scheme + "://localhost:" + port + path
	}
	return ""
}

func (o *observation) listener() string { return announcedListener(o.announced + "\n" + o.stderr) }

// listensInstead reports whether the command turned out to be a web server that ignores its stdin.
func (o *observation) listensInstead() bool {
	return o.Type == config.Stdio && !o.greeted() && errors.Is(o.err, errTimeout) && o.listener() != ""
}

func (o *observation) listenerFinding() diag.Finding {
	address := o.quote(o.listener())
	message := fmt.Sprintf(
		"wrong transport: the command says that it listens on a port, and gave no answer on "+
			"stdin within %s",
		seconds(o.wait(host.StartLimit)))
	hint := "give it the option for its stdio mode, often --stdio; " +
		"or keep it running yourself, and add its URL: " +
		"clinectl mcp add " + o.typedName() + " " + diag.Shell(address) + " --force"
	return ruleTransport.Finding(nil, message, hint)
}
