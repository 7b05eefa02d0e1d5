package probe

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// wrongTransport is the transport that a server speaks, when the entry names the other.
type wrongTransport config.Transport

func (e wrongTransport) Error() string { return "the server speaks " + string(e) }

// DetectTransport finds out which transport the server at a URL speaks. When the server does not
// tell, as behind a login or when it is down, it returns the URL's guess and leaves the cause to
// Verify. The error is only ever that of ctx.
func DetectTransport(
	ctx context.Context, env platform.Env, server config.Server,
) (config.Transport, error) {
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

// investigateRemote dials a server, or has the proxy do so. Only the CLI is sure to see this shell's
// settings for the network, so it gets a run of its own where they may make a difference.
func investigateRemote(ctx context.Context, l launch) []observation {
	first := observeRemote(ctx, l)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](first.err)
	cli := l.on(host.RunsInShell)
	cli.anyCertificate = untrusted && l.env.Get(mcp.NoTLSCheck) == "0"
	failedAtOnce := !first.greeted() && !errors.Is(first.err, errTimeout)
	proxyAloneFailed := failedAtOnce && first.Type == config.Stdio && !l.cliAlone()
	if len(cli.hosts) == 0 || !cli.anyCertificate && !proxyAloneFailed {
		return []observation{first}
	}
	own := observeRemote(ctx, cli)
	first.launch = first.on(host.RunsInEditor)
	if proxyAloneFailed && own.err == nil && len(first.networkVariables()) > 0 {
		first.cause = first.needsNetworkVariables()
	}
	return []observation{own, first}
}

// networkVariables returns the withheld variables that the proxy may need to reach a server.
func (l launch) networkVariables() []string {
	return slices.DeleteFunc(l.withheld(), func(name string) bool {
		forwarded := wrap.ForwardsNetwork(l.Server) && wrap.IsNetworkVariable(name)
		return forwarded || !wrap.IsNetworkVariable(name) && name != "SSL_CERT_FILE"
	})
}

// needsNetworkVariables explains a wrapped URL that the proxy reaches only from this shell.
func (o *observation) needsNetworkVariables() *diag.Finding {
	finding := o.needsVariables(o.networkVariables(), "needs")
	if wrap.ForwardsNetwork(o.Server) {
		finding.Hint = "Cline does not read SSL_CERT_FILE: name that file in NODE_EXTRA_CA_CERTS too"
	} else {
		finding.Hint = "have the entry take them from the editor: clinectl mcp wrap " + o.typedName()
	}
	return finding
}

func observeRemote(ctx context.Context, l launch) observation {
	if l.Type != config.Stdio {
		seen := observeEitherTransport(ctx, l, observe)
		seen.checkLogin(ctx)
		return seen
	}
	seen := observe(ctx, l, nil)
	seen.lookBehindProxy(ctx)
	return seen
}

// lookBehindProxy dials the server itself after the proxy has failed, which says more than the
// proxy can.
func (o *observation) lookBehindProxy(ctx context.Context) {
	spec, wrapped, err := wrap.Read(o.Server)
	isWrappedURL := wrapped && err == nil && spec.Server.Type != config.Stdio
	if !isWrappedURL || o.err == nil || errors.Is(o.err, errTimeout) {
		return
	}
	if spec.Options.Login != "" { // only the proxy has the token
		if failure := proxyFailure(o.err); failure.Code == mcp.FailureLoginEnded {
			o.err = errLogin
			o.loginEnded = failure.Cause
			o.Type = spec.Server.Type
			o.stderr = ""
		}
		return
	}
	resolved, err := wrap.Resolve(ctx, o.env, spec)
	if err != nil {
		return
	}
	behind := o.launch
	behind.Server = resolved.Server
	behind.secrets = slices.Concat(o.secrets, resolved.Secrets, resolved.Server.Credentials())
	behind.proxied = true
	direct := observeRemote(ctx, behind)
	if direct.err != nil && !o.greeted() || errors.Is(direct.err, errLogin) {
		*o = direct
	}
}

func shakeHands(ctx context.Context, l launch, _ func()) observation {
	seen := observation{launch: l}
	connect(ctx, &seen).Close()
	return seen
}

// observeEitherTransport tries the other transport as soon as the entry's fails or stalls: asked in
// the wrong way, many servers open a stream and then say nothing.
func observeEitherTransport(
	ctx context.Context, l launch, run func(context.Context, launch, func()) observation,
) observation {
	other := l
	other.Type = config.SSE
	if l.Type == config.SSE {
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
		mcp.Pause(waiting, stall)
		works := otherCtx.Err() == nil && shakeHands(otherCtx, other, nil).err == nil
		// A slow server may speak both, so the first gets a little longer.
		if works && mcp.Pause(waiting, 2*stall) {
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

// dialEnvironment returns the variables that govern TLS.
func (l launch) dialEnvironment() platform.Env {
	env := l.env
	if !l.anyCertificate {
		env.Vars = append(slices.Clip(env.Vars), mcp.NoTLSCheck+"=")
	}
	return env
}
