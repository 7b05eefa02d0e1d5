package probe

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// launch is one way to start or dial a server, and the hosts that it speaks for. A launch for
// several hosts is the editors': what works on their few variables, outside the project, works for
// the CLI too.
type launch struct {
	Target
	env     platform.Env
	hosts   host.Set
	secrets redact.Known
	token   string // the access token that Cline saved in the entry

	dryRun         bool          // the proxy must not store what it sees
	framed         bool          // messages go with a Content-Length header, as in the CLI's second attempt
	lenient        bool          // the aim is to reach the server, not to be a host
	reveal         bool          // leave credentials in the server's data
	anyCertificate bool          // the variable that lifts the TLS check is heeded
	proxied        bool          // this is the server behind a wrapped entry
	lent           []string      // variables of this shell that an editor would not pass on
	fromHere       bool          // start in the working folder, as an editor would not
	patience       time.Duration // if set, the longest wait for one answer
}

func newLaunch(env platform.Env, target Target, h host.Host) launch {
	target.Server = target.ReadBy(h)
	l := launch{Target: target, env: env, hosts: host.Set{h}}
	if host.KeepsLoginInEntry.Has(h) {
		l.token = target.login.AccessToken()
	}
	expanded := l.expanded()
	l.secrets = slices.Concat(
		l.Credentials(), expanded.Credentials(), wrap.Inner(l.Server).Credentials(),
		shellSecrets(env), redact.Known{l.token},
	)
	// The proxy expands for the CLI what an editor has expanded already, so one run serves both.
	expanding := host.ExpandsEnv.Without(env.Cline.Lacking(host.ExpandsEnvReferences))
	if expanding.Has(h) || wrap.IsWrapped(l.Server) {
		l.Server = expanded
	}
	return l
}

// lenientLaunch gives a server all that any host would: the CLI's environment, and the editors'
// expansion.
func lenientLaunch(env platform.Env, target Target) launch {
	l := newLaunch(env, target, host.MostLenient)
	l.Server = l.expanded()
	l.hosts = host.All
	l.lenient = true
	l.fromHere = true
	l.anyCertificate = true
	return l
}

func (l launch) expanded() config.Server {
	return l.MapText(func(text string) string { return host.ExpandEnv(text, l.env.Lookup) })
}

// shellSecrets returns the credentials that a server may inherit and then print.
func shellSecrets(env platform.Env) redact.Known {
	const minLength = 8
	var known redact.Known
	for _, pair := range env.Vars {
		if name, value, _ := strings.Cut(pair, "="); len(value) >= minLength && redact.IsSecretName(name) &&
			redact.IsCredential(name, value) {
			known = append(known, value)
		}
	}
	return known
}

// on returns the launch for some of its hosts.
func (l launch) on(hosts host.Set) launch {
	l.hosts = l.hosts.Intersect(hosts)
	return l
}

func (l launch) cliAlone() bool { return len(l.hosts) == 1 && l.hosts.Overlaps(host.RunsInShell) }

// withheld returns the names of this shell's variables that an editor would not pass on and the
// entry does not set.
func (l launch) withheld() []string {
	var names []string
	for _, pair := range l.env.Vars {
		name, _, _ := strings.Cut(pair, "=")
		if _, set := l.Env[name]; name != "" && !set && !host.EditorPassesOn(l.env.OS, name) {
			names = append(names, name)
		}
	}
	return names
}

// environment returns the machine as the server finds it.
func (l launch) environment() platform.Env {
	inside := platform.Env{OS: l.env.OS, Dir: l.env.Dir}
	for _, pair := range l.env.Vars {
		name, _, _ := strings.Cut(pair, "=")
		if l.lenient || l.cliAlone() || host.EditorPassesOn(l.env.OS, name) || slices.Contains(l.lent, name) {
			inside.Vars = append(inside.Vars, pair)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		inside.Vars = append(inside.Vars, name+"="+l.Env[name])
	}
	if !l.dryRun && wrap.IsWrapped(l.Server) {
		inside.Vars = append(inside.Vars, mcp.TrialHomeVariable+"="+l.env.StateDir())
	}
	// The CLI runs where the person types. An editor runs where the desktop started it, never in
	// the project.
	if !l.cliAlone() && !l.fromHere && platform.Exists(l.env.Home()) {
		inside.Dir = l.env.Home()
	}
	inside.Dir = inside.Abs(l.Cwd)
	return inside
}

func (l launch) protocol() string {
	if l.cliAlone() && l.Type == config.Stdio {
		return host.CLIStdioProtocol
	}
	return host.Protocol
}

// startLimit is host.StartLimit for the version that is installed.
func (l launch) startLimit(h host.Host, timeout float64) time.Duration {
	if l.Type == config.Stdio {
		return l.env.Cline.StdioStartLimit(h, timeout)
	}
	return host.StartLimit(h, timeout)
}

// listLimit is host.ListLimit for the version that is installed.
func (l launch) listLimit(h host.Host, timeout float64) time.Duration {
	if l.Type == config.Stdio {
		return l.env.Cline.StdioListLimit(h, timeout)
	}
	return host.ListLimit(h, timeout)
}

// wait returns how long to wait for an answer: as long as the most patient host, but never past the
// entry's timeout.
func (l launch) wait(limit func(host.Host, float64) time.Duration) time.Duration {
	var longest time.Duration
	for _, h := range l.hosts {
		longest = max(longest, limit(h, l.Timeout))
	}
	return min(longest, host.Timeout(l.Timeout), cmp.Or(l.patience, longest))
}

// set returns the hint for changing the entry with flags.
func (l launch) set(flags string) string {
	if l.saved {
		return "clinectl mcp set " + diag.Shell(l.Name) + " " + flags
	}
	return "pass " + flags + " to mcp add or mcp set"
}

func (l launch) typedName() string {
	return diag.Shell(cmp.Or(l.Name, "NAME"))
}

// quoteURL masks the known secrets first. One that breaks the URL's form would be cut in two by the
// search for its password.
func (l launch) quoteURL(address string) string { return l.quote(redact.URL(l.secrets.Text(address))) }

const longestQuote = 240

// quote makes a server's text fit for a message: masked, and then cut.
func (l launch) quote(text string) string {
	const masked = 4 << 10
	runes := []rune(l.secrets.Text(strings.TrimSpace(text[:min(len(text), masked)])))
	if len(runes) > longestQuote {
		return string(runes[:longestQuote]) + "…"
	}
	return string(runes)
}
