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
		repair := diag.FixToStreamableHTTP
		if config.Transport(actual) == config.SSE {
			flag = "sse"
			repair = diag.FixToSSE
		}
		message := fmt.Sprintf(
			"wrong transport: the server speaks %s, but Cline dials it by %s",
			string(actual), o.Type)
		return ruleTransport.Finding(nil, message, o.set("--transport "+flag)).WithEntryFix(repair)
	}
	if origin, ok := errors.AsType[foreignEndpoint](o.err); ok {
		message := fmt.Sprintf(
			"the server wants its messages sent to %s, and Cline sends none to another origin",
			o.quote(string(origin)))
		hint := "dial the server by that address, or have it name a relative endpoint"
		return ruleBadAnswer.Finding(nil, message, hint)
	}
	if refused, ok := errors.AsType[headerError](o.err); ok {
		hint := "copy it again from its source: " + o.set("--header 'Name: value'")
		return ruleUnreachable.Finding(nil, refused.Error(), hint)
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
		message := fmt.Sprintf("%q is not an http or https URL", o.quoteURL(o.URL))
		return ruleUnreachable.Finding(nil, message, o.set("URL"))
	case errors.Is(o.err, io.EOF):
		message := "the server closed the connection before it answered " + o.step
		hint := "look at the server's log"
		return ruleBadAnswer.Finding(nil, message, hint)
	}
	message := fmt.Sprintf("no MCP answer to %s: %s", o.step, o.quote(o.err.Error()))
	return ruleBadAnswer.Finding(nil, message, pathHint)
}

const pathHint = "check the URL against the server's documentation: most end in /mcp or /sse"

func (o *observation) statusFinding(refusal *httpError) diag.Finding {
	if refusal.status == http.StatusBadRequest && strings.Contains(refusal.body, mcp.StatelessProtocol) {
		return o.newProtocolFinding()
	}
	answer := refusal.Error()
	failure := gjson.Get(refusal.body, "error")
	if failure.Get("code").Type == gjson.Number {
		said := readErrorAnswer(failure)
		finding := o.refusalFinding(said.Code, said.Message, said.Data)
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
		message := "the server rejects the credentials in the entry's headers: " + answer
		hint := "replace the key, which may have expired: " + header
		return ruleUnauthorized.Finding(nil, message, hint)
	case status == http.StatusUnauthorized:
		message := "the server wants a credential, and offers no OAuth login: " + answer
		hint := "send the header that its documentation names: " + header
		return ruleUnauthorized.Finding(nil, message, hint)
	case status == http.StatusForbidden:
		return ruleUnauthorized.Finding(nil, "the server denies access: "+answer,
			"check that the entry sends a key, and that the key has the rights that the server needs")
	case status == http.StatusBadRequest && asksForHTTPS(refusal.body):
		message := "the server speaks only TLS on this port"
		hint := "write the URL with https://"
		return ruleTLS.Finding(nil, message, hint)
	case refusal.movedTo != "":
		message := fmt.Sprintf(
			"the URL redirects to %s, in a way that turns Cline's POST into a GET",
			o.quoteURL(refusal.movedTo))
		hint := "if the server has moved there, dial that address: " + o.set("URL")
		return ruleHTTPStatus.Finding(nil, message, hint)
	case status == http.StatusOK:
		message := fmt.Sprintf(
			"the URL serves %q, not MCP",
			o.quote(refusal.header.Get("Content-Type")))
		return ruleHTTPStatus.Finding(nil, message, pathHint)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		message := fmt.Sprintf("the server fails at %s: %s", o.step, answer)
		hint := "try again later, or look at the server's log"
		return ruleHTTPStatus.Finding(nil, message, hint)
	case o.greeted():
		message := fmt.Sprintf("the server refuses %s: %s", o.step, answer)
		hint := "look at the server's log"
		return ruleHTTPStatus.Finding(nil, message, hint)
	}
	message := "no MCP server answers at this URL, by either transport: " + answer
	return ruleHTTPStatus.Finding(nil, message, pathHint)
}

// asksForHTTPS recognises the words in which Go and nginx both refuse plain HTTP on a TLS port.
func asksForHTTPS(body string) bool {
	return strings.Contains(body, "HTTP request") && strings.Contains(body, "HTTPS")
}

func (o *observation) networkFinding(cause error) diag.Finding {
	said := o.quote(cause.Error())
	if rejected, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		message := "the server's TLS certificate is not trusted: " + o.quote(rejected.Err.Error())
		hint := certificateHint(rejected.Err)
		return ruleTLS.Finding(nil, message, hint)
	}
	if strings.Contains(said, "stopped after") { // net/http has no value for this error
		return ruleHTTPStatus.Finding(nil, "the server redirects in a loop", pathHint)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](cause); ok || errors.Is(cause, http.ErrSchemeMismatch) {
		message := "the server does not speak TLS on this port"
		hint := "if it is on this machine, write the URL with http://"
		return ruleTLS.Finding(nil, message, hint)
	}
	if strings.Contains(said, "tls: ") {
		message := "the TLS handshake failed: " + said
		hint := "check the server's TLS settings"
		return ruleTLS.Finding(nil, message, hint)
	}
	if lookup, ok := errors.AsType[*net.DNSError](cause); ok {
		message := fmt.Sprintf(
			"the host %q cannot be looked up: %s",
			o.quote(lookup.Name), lookup.Err)
		hint := "check the URL's spelling, and the network or VPN"
		return ruleUnreachable.Finding(nil, message, hint)
	}
	return ruleUnreachable.Finding(nil, "cannot reach the server: "+said,
		"check that it is running, on this host and port; Cline does not start a remote server")
}

func certificateHint(cause error) string {
	if _, ok := errors.AsType[x509.HostnameError](cause); ok {
		return "write the URL with a name that the certificate holds"
	}
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](cause)
	if isInvalid && invalid.Reason == x509.Expired {
		return "renew the certificate, or correct this machine's clock"
	}
	return "if it is self-signed or from a private authority, start Cline with " +
		"NODE_EXTRA_CA_CERTS naming that certificate's file"
}
