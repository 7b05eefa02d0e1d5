package servers

import (
	"context"
	"errors"
	"fmt"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
)

// ErrLoginTimeout is the cause with which a login's context ends when the person has not come back.
var ErrLoginTimeout = errors.New("the login was not finished")

// explainLogin gives a failed login its next step.
func explainLogin(name string, request login.Request, err error) error {
	if explained, ok := errors.AsType[*diag.Error](err); ok {
		return explained
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return diag.Refuse("cannot log in to %s: %w; nothing was changed", name, err).
		WithHint("%s", loginHint(diag.Shell(name), request, err))
}

// loginHint says to try again only where the same attempt can end differently.
func loginHint(name string, request login.Request, err error) string {
	logIn := "clinectl mcp login " + name
	useKey := fmt.Sprintf("clinectl mcp set %s --secret Authorization", name)
	registerApp := fmt.Sprintf("register an app with the redirect address %s, then: %s --client-id ID",
		login.UsualRedirect, logIn)
	denied, isDenied := errors.AsType[login.DeniedError](err)
	tokenError, _ := errors.AsType[login.TokenError](err)

	switch {
	case errors.Is(err, login.ErrNoLogin):
		return "if it wants a key, give that with: " + useKey
	case errors.Is(err, login.ErrNeedsClient):
		return registerApp
	case isError[login.RegistrationError](err):
		return "if its provider admits Cline itself, log in from Cline, and clinectl uses that login; or " +
			registerApp
	case tokenError.RefusesClient && request.ClientID != "":
		return "give the app's current secret with: " +
			fmt.Sprintf("%s --client-id %s --client-secret", logIn, diag.Shell(request.ClientID))
	case isError[login.MovedError](err):
		return "if its provider has announced that move, first forget the old login: clinectl mcp logout " + name
	case isError[login.UnsafeError](err):
		return "tell the server's provider; if it also takes a key, give that with: " + useKey
	case isDenied && denied.Code == "access_denied":
		return "once you have access and want to grant it: " + logIn
	case isError[login.TemporaryError](err) || isDenied && denied.IsTemporary():
		return "when the authorization server is back, try again with: " + logIn
	case errors.Is(err, ErrLoginTimeout) || errors.Is(err, login.ErrOtherLogin) || errors.Is(err, login.ErrNoCode):
		return "start a new login with: " + logIn
	case request.ClientID != "":
		return "check the app's settings at its provider: it needs the server's scopes, " +
			"and the redirect address " + login.UsualRedirect
	}
	return "tell the server's provider; if it also takes a key, give that with: " + useKey
}

func isError[E error](err error) bool {
	_, is := errors.AsType[E](err)
	return is
}
