package probe

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
)

var errLogin = errors.New("the server asks for an OAuth login")

// checkLogin tells a 401 that a login would repair from one that wants a key. Cline attempts no
// login for an entry with an Authorization header, and can complete none without OAuth metadata.
func (o *observation) checkLogin(ctx context.Context) {
	const patience = 3 * time.Second
	refusal, ok := errors.AsType[*httpError](o.err)
	if !ok || refusal.status != http.StatusUnauthorized || login.IsOverridden(o.Headers) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	challenge := refusal.header.Values("WWW-Authenticate")
	// Faulty metadata is for the login itself to report.
	found, _ := login.Discover(ctx, o.dialEnvironment(), o.URL, challenge)
	said := strings.ToLower(strings.Join(challenge, ","))
	mentionsOAuth := strings.Contains(said, "resource_metadata") || strings.Contains(said, "oauth")
	if o.token != "" || found.Published || mentionsOAuth {
		o.needsClient = found.NeedsClient() && o.login.Client == ""
		o.err = errLogin
	}
}

func (o *observation) loginFinding() diag.Finding {
	command := "clinectl mcp login " + o.typedName()
	if !o.saved {
		command = "once it is saved, " + command
	}
	switch {
	case o.loginEnded != "":
		finding := ruleLogin.Finding(nil, o.quote(o.loginEnded), "log in again: "+command)
		finding.Severity = diag.SeverityWarning
		return finding
	case !o.proxied && !o.hosts.Overlaps(host.KeepsLoginInEntry):
		message := "the server asks for an OAuth login (HTTP 401), and the legacy extension " +
			"keeps logins of its own"
		hint := "log in from its MCP panel, or share one login between the CLI and every editor: " +
			"clinectl mcp wrap " + o.typedName()
		return ruleLogin.Finding(nil, message, hint)
	case o.token != "":
		message := "the server refuses the token of the saved login (HTTP 401), which may have expired"
		hint := "Cline refreshes it at its next start, if it can; or log in again: " + command
		return ruleLogin.Finding(nil, message, hint)
	case o.needsClient:
		message := "the server asks for an OAuth login, but registers no clients, " +
			"so no login can start until the entry has an oauthClient.clientId"
		hint := "register an OAuth app with its provider, with the redirect address " +
			login.UsualRedirect + "; then: " + command + " --client-id ID"
		finding := ruleLogin.Finding(nil, message, hint)
		finding.Severity = diag.SeverityWarning
		return finding
	}
	message := "the server asks for an OAuth login (HTTP 401), so its tools could not be listed"
	return ruleLogin.Finding(nil, message, command)
}
