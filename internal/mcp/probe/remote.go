package probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
	"clinectl/internal/servers/wrap"
	"clinectl/platform"
)

var errLogin = errors.New("the server asks for an OAuth login")

// wrongTransport is the transport that a server speaks, when the entry names the other.
type wrongTransport config.Transport

func (e wrongTransport) Error() string { return "the server speaks " + string(e) }

// DetectTransport finds out which transport the server at a URL speaks. When the server does not tell,
// as behind a login or when it is down, it returns the URL's guess and leaves the cause to Verify.
// The error is only ever that of ctx.
func DetectTransport(ctx context.Context, env platform.Env, server config.Server) (config.Transport, error) {
	const patience = 10 * time.Second
	server.Type = config.GuessTransport(server.URL)
	l := lenientLaunch(env, Target{Server: server})
	l.patience = patience
	// If a secret is missing the server refuses both transports, and Verify names the secret.
	if resolved, err := wrap.Resolve(ctx, env, wrap.Spec{Server: server}); err == nil {
		l.Server = resolved.Server
	}
	if actual, wrong := errors.AsType[wrongTransport](observeEitherTransport(ctx, l, shakeHands).err); wrong {
		return config.Transport(actual), nil
	}
	return server.Type, ctx.Err()
}

func investigateRemote(ctx context.Context, l launch) observation {
	seen := observeEitherTransport(ctx, l, observe)
	seen.checkLogin(ctx)
	return seen
}

// investigateProxied runs a wrapped remote server. If the proxy fails at once, dialling the server says more than the proxy can.
func investigateProxied(ctx context.Context, l launch) []observation {
	seen := observe(ctx, l, nil)
	spec, _, err := wrap.Read(l.Server)
	if err != nil || seen.greeted() || errors.Is(seen.err, errTimeout) {
		return []observation{seen}
	}
	resolved, err := wrap.Resolve(ctx, l.env, spec)
	if err != nil {
		return []observation{seen}
	}
	l.Server, l.secrets = resolved.Server, slices.Concat(l.secrets, resolved.Secrets, resolved.Server.Credentials())
	if direct := observeEitherTransport(ctx, l, shakeHands); direct.err != nil {
		return []observation{direct}
	}
	return []observation{seen}
}

func shakeHands(ctx context.Context, l launch, _ func()) observation {
	seen := observation{launch: l}
	connect(ctx, &seen).Close()
	return seen
}

// observeEitherTransport tries the other transport as soon as the entry's fails or stalls: asked in
// the wrong way, many servers open a stream and then say nothing.
func observeEitherTransport(ctx context.Context, l launch, run func(context.Context, launch, func()) observation) observation {
	other := l
	if other.Type = config.SSE; l.Type == config.SSE {
		other.Type = config.StreamableHTTP
	}
	wait := l.wait(host.StartLimit)
	stall := min(wait/4, linger)
	firstCtx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	otherCtx, dismiss := context.WithTimeout(ctx, wait)
	defer dismiss()
	waiting, failed := context.WithCancel(otherCtx)
	otherWorks := make(chan bool)
	go func() {
		pause(waiting, stall)
		works := otherCtx.Err() == nil && shakeHands(otherCtx, other, nil).err == nil
		// A slow server may speak both, so the first gets a little longer.
		if works && pause(waiting, 2*stall) {
			giveUp(errTimeout)
		}
		otherWorks <- works
	}()
	seen := run(firstCtx, l, dismiss)
	if seen.greeted() || !couldBeTransport(seen.err) {
		dismiss()
	}
	failed()
	if <-otherWorks && !seen.greeted() {
		seen.err = wrongTransport(other.Type)
	}
	return seen
}

// couldBeTransport is false when the other transport would meet the same end.
func couldBeTransport(err error) bool {
	if refusal, ok := errors.AsType[*httpError](err); ok {
		return refusal.status != http.StatusUnauthorized && refusal.status != http.StatusTooManyRequests
	}
	_, unreached := errors.AsType[*url.Error](err)
	return !unreached && !errors.Is(err, errTooLarge)
}

// dialEnvironment returns the variables that govern TLS. Only the CLI is sure to see this shell's, so an editor's check stays on.
func (l launch) dialEnvironment() platform.Env {
	env := l.env
	if !l.lenient && !l.cliAlone() {
		env.Vars = append(slices.Clip(env.Vars), mcp.NoTLSCheck+"=")
	}
	return env
}

func (l launch) hasAuthorization() bool {
	for name := range l.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

// checkLogin tells a 401 that a login cures from one that wants a key. Cline attempts no login for
// an entry with an Authorization header, and can complete none without OAuth metadata.
func (o *observation) checkLogin(ctx context.Context) {
	refusal, ok := errors.AsType[*httpError](o.err)
	if !ok || refusal.status != http.StatusUnauthorized || o.hasAuthorization() {
		return
	}
	challenge := strings.ToLower(strings.Join(refusal.header.Values("WWW-Authenticate"), ","))
	if o.token != "" || strings.Contains(challenge, "resource_metadata") || strings.Contains(challenge, "oauth") || publishesOAuth(ctx, o.dialEnvironment(), o.URL) {
		o.err = errLogin
	}
}

func publishesOAuth(ctx context.Context, env platform.Env, endpoint string) bool {
	const patience = 3 * time.Second
	parsed, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	client := mcp.Remote{URL: endpoint}.Client(env)
	defer client.CloseIdleConnections()
	for _, path := range []string{"oauth-protected-resource" + parsed.EscapedPath(), "oauth-protected-resource", "oauth-authorization-server", "openid-configuration"} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s://%s/.well-known/%s", parsed.Scheme, parsed.Host, path), nil)
		if err != nil {
			return false
		}
		response, err := client.Do(request)
		if err != nil {
			return false
		}
		_ = response.Body.Close()
		if response.StatusCode == http.StatusOK && strings.Contains(response.Header.Get("Content-Type"), "json") {
			return true
		}
	}
	return false
}
