package login

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"clinectl/config"
)

// UnsafeError says how a login would send a code or a token to the wrong party.
// These are the only logins that clinectl refuses although Cline would go on.
type UnsafeError struct{ Reason string }

func (e UnsafeError) Error() string { return e.Reason }

// checkEndpoints refuses an authorization server whose endpoints cannot be used, or not safely.
func (a authority) checkEndpoints(serverURL string) error {
	if !config.IsHTTP(a.loginPage) || !config.IsHTTP(a.tokenEndpoint) {
		return fmt.Errorf("the metadata of %s names no http or https address for its login page "+
			"and its tokens", a.issuer)
	}
	// Metadata that says nothing of PKCE is common (Entra ID, Cognito). PKCE is sent all the same.
	if len(a.pkceMethods) > 0 && !slices.Contains(a.pkceMethods, "S256") {
		return fmt.Errorf("%s does not offer PKCE with S256, which Cline requires too", a.issuer)
	}
	if !strings.HasPrefix(config.Origin(serverURL), "https:") {
		return nil // the token goes to the server unencrypted anyway
	}
	for _, address := range []string{a.issuer, a.loginPage, a.tokenEndpoint, a.registrationEndpoint} {
		if isUnencryptedRemote(address) {
			return UnsafeError{fmt.Sprintf(
				"the server uses https, but its login would go to %s without encryption, "+
					"where anyone on the way could take the token", config.Origin(address))}
		}
	}
	return nil
}

// isUnencryptedRemote reports whether an address uses plain http to reach another machine.
func isUnencryptedRemote(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" {
		return false
	}
	return parsed.Hostname() != "localhost" && !net.ParseIP(parsed.Hostname()).IsLoopback()
}

// checkClaimedIssuer looks into metadata that claims to be another issuer's. That is usually
// harmless (Atlassian, Salesforce). It is not if the metadata borrows that issuer's login page and
// names a token endpoint which that issuer does not know.
func (a authority) checkClaimedIssuer(ctx context.Context, client *http.Client) error {
	if sameOrigin(a.claimedIssuer, a.issuer) || sameOrigin(a.loginPage, a.tokenEndpoint) {
		return nil
	}
	// If the claimed issuer's metadata cannot be read, there is nothing to compare, and the login goes on.
	claimed, _ := fetchAuthority(ctx, client, a.claimedIssuer)
	borrowsLoginPage := claimed.published && sameOrigin(claimed.loginPage, a.loginPage)
	if borrowsLoginPage && !sameOrigin(claimed.tokenEndpoint, a.tokenEndpoint) {
		return a.wrongParty(a.claimedIssuer)
	}
	return nil
}

// checkAnsweringIssuer makes sure that a code goes back to the issuer that made it (RFC 9207).
// That issuer names itself in the browser's answer, if it names itself at all.
func (a authority) checkAnsweringIssuer(ctx context.Context, client *http.Client, answering string) error {
	if answering == "" || sameIssuer(answering, a.issuer) || sameOrigin(answering, a.tokenEndpoint) {
		return nil
	}
	own, _ := fetchAuthority(ctx, client, answering) // a failure leaves it unpublished
	if own.published && sameOrigin(own.tokenEndpoint, a.tokenEndpoint) {
		return nil
	}
	// An issuer's name need not be an address that answers, as behind a gateway.
	isOnlyAName := !own.published && sameIssuer(answering, a.claimedIssuer)
	if isOnlyAName && sameOrigin(a.loginPage, a.tokenEndpoint) {
		return nil
	}
	return a.wrongParty(answering)
}

func (a authority) wrongParty(issuer string) error {
	return UnsafeError{fmt.Sprintf(
		"the login is with the issuer %.200s, but its code would be sent to another party, %s",
		issuer, config.Origin(a.tokenEndpoint))}
}

func sameOrigin(a, b string) bool { return config.Origin(a) == config.Origin(b) }

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }
