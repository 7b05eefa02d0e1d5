package probe

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
)

func (o *observation) remoteFinding() diag.Finding {
	if actual, ok := errors.AsType[wrongTransport](o.err); ok {
		flag := "http"
		repair := diag.CureStreamableHTTP
		if config.Transport(actual) == config.SSE {
			flag = "sse"
			repair = diag.CureSSE
		}
		message := fmt.Sprintf("wrong transport: the server speaks %s, but Cline dials it by %s", string(actual), o.Type)
		return ruleTransport.Finding(nil, message, o.set("--transport "+flag)).WithCure(repair)
	}
	if origin, ok := errors.AsType[foreignEndpoint](o.err); ok {
		return ruleBadAnswer.Finding(nil,
			fmt.Sprintf("the server wants its messages sent to %s, and Cline sends none to another origin", o.quote(string(origin))),
			"dial the server by that address, or have it name a relative endpoint")
	}
	if refused, ok := errors.AsType[headerError](o.err); ok {
		return ruleUnreachable.Finding(nil, refused.Error(), "copy it again from its source: "+o.set("--header 'Name: value'"))
	}
	if refusal, ok := errors.AsType[*httpError](o.err); ok {
		return o.statusFinding(refusal)
	}
	if unreached, ok := errors.AsType[*url.Error](o.err); ok {
		return o.networkFinding(unreached.Err)
	}
	switch {
	case errors.Is(o.err, errLogin):
		return o.loginFinding()
	case errors.Is(o.err, errBadURL):
		return ruleUnreachable.Finding(nil, fmt.Sprintf("%q is not an http or https URL", o.quoteURL(o.URL)), o.set("URL"))
	case errors.Is(o.err, io.EOF):
		return ruleBadAnswer.Finding(nil, "the server closed the connection before it answered "+o.step, "look at the server's log")
	}
	return ruleBadAnswer.Finding(nil, fmt.Sprintf("no MCP answer to %s: %s", o.step, o.quote(o.err.Error())), pathHint)
}

const pathHint = "check the URL against the server's documentation: most end in /mcp or /sse"

func (o *observation) statusFinding(refusal *httpError) diag.Finding {
	if refusal.status == http.StatusBadRequest && strings.Contains(refusal.body, mcp.StatelessProtocol) {
		return o.newProtocolFinding()
	}
	answer := refusal.Error()
	failure := gjson.Get(refusal.body, "error")
	if failure.Get("code").Type == gjson.Number {
		finding := o.refusalFinding(failure.Get("code").Int(), failure.Get("message").String(), failure.Get("data").Raw)
		if finding.Rule == ruleProtocol.ID {
			return finding
		}
	}
	if body := o.quote(refusal.body); body != "" && !strings.HasPrefix(body, "<") {
		answer += ": " + strings.Join(strings.Fields(body), " ")
	}
	header := o.set("--header 'Authorization: Bearer TOKEN'")
	switch status := refusal.status; {
	case status == http.StatusUnauthorized && len(o.Headers) > 0:
		return ruleUnauthorized.Finding(nil, "the server rejects the credentials in the entry's headers: "+answer,
			"replace the key, which may have expired: "+header)
	case status == http.StatusUnauthorized:
		return ruleUnauthorized.Finding(nil, "the server wants a credential, and offers no OAuth login: "+answer,
			"send the header that its documentation names: "+header)
	case status == http.StatusForbidden:
		return ruleUnauthorized.Finding(nil, "the server denies access: "+answer,
			"check that the entry sends a key, and that the key has the rights that the server needs")
	case status == http.StatusBadRequest && strings.Contains(refusal.body, "HTTP request") && strings.Contains(refusal.body, "HTTPS"):
		// Go and nginx both answer in these words.
		return ruleTLS.Finding(nil, "the server speaks only TLS on this port", "write the URL with https://")
	case refusal.movedTo != "":
		return ruleHTTPStatus.Finding(nil,
			fmt.Sprintf("the URL redirects to %s, in a way that turns Cline's POST into a GET", o.quoteURL(refusal.movedTo)),
			"if the server has moved there, dial that address: "+o.set("URL"))
	case status == http.StatusOK:
		return ruleHTTPStatus.Finding(nil, fmt.Sprintf("the URL serves %q, not MCP", o.quote(refusal.header.Get("Content-Type"))), pathHint)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return ruleHTTPStatus.Finding(nil, fmt.Sprintf("the server fails at %s: %s", o.step, answer),
			"try again later, or look at the server's log")
	case o.greeted():
		return ruleHTTPStatus.Finding(nil, fmt.Sprintf("the server refuses %s: %s", o.step, answer), "look at the server's log")
	}
	return ruleHTTPStatus.Finding(nil, "no MCP server answers at this URL, by either transport: "+answer, pathHint)
}

func (o *observation) networkFinding(cause error) diag.Finding {
	said := o.quote(cause.Error())
	if rejected, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		return ruleTLS.Finding(nil, "the server's TLS certificate is not trusted: "+o.quote(rejected.Err.Error()),
			certificateHint(rejected.Err))
	}
	if strings.Contains(said, "stopped after") { // net/http has no value for this error
		return ruleHTTPStatus.Finding(nil, "the server redirects in a loop", pathHint)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](cause); ok || errors.Is(cause, http.ErrSchemeMismatch) {
		return ruleTLS.Finding(nil, "the server does not speak TLS on this port", "if it is on this machine, write the URL with http://")
	}
	if strings.Contains(said, "tls: ") {
		return ruleTLS.Finding(nil, "the TLS handshake failed: "+said, "check the server's TLS settings")
	}
	if lookup, ok := errors.AsType[*net.DNSError](cause); ok {
		return ruleUnreachable.Finding(nil, fmt.Sprintf("the host %q cannot be looked up: %s", o.quote(lookup.Name), lookup.Err),
			"check the URL's spelling, and the network or VPN")
	}
	return ruleUnreachable.Finding(nil, "cannot reach the server: "+said,
		"check that it is running, on this host and port; Cline does not start a remote server")
}

func certificateHint(cause error) string {
	if _, ok := errors.AsType[x509.HostnameError](cause); ok {
		return "write the URL with a name that the certificate holds"
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](cause); ok && invalid.Reason == x509.Expired {
		return "renew the certificate, or correct this machine's clock"
	}
	return "if it is self-signed or from a private authority, start Cline with NODE_EXTRA_CA_CERTS naming that certificate's file"
}
