package probe

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"clinectl/config"
	"clinectl/internal/host"
	"clinectl/internal/wrap"
)

// investigate runs a launch, and if it fails whatever else tells its hosts apart. Each host is in one observation.
func investigate(ctx context.Context, l launch) []observation {
	switch {
	case l.Type != config.Stdio:
		return []observation{investigateRemote(ctx, l)}
	case wrap.Inner(l.Server).Type != config.Stdio:
		return investigateProxied(ctx, l)
	case !l.hosts.Has(host.CLI):
		return []observation{explainEditors(observe(ctx, l, nil))}
	case !l.cliAlone() && slices.ContainsFunc(l.downloadVariables(), changesRoute):
		return investigateDownload(ctx, l)
	}
	first, cli := observeWithSpares(ctx, l)
	// A package runner's silence may be for want of a certificate, and a first download outlasts a spare.
	if cli == nil && first.err != nil && (!errors.Is(first.err, errTimeout) || !l.cliAlone() && len(l.downloadVariables()) > 0) {
		cli = retryForCLI(ctx, first)
	}
	switch {
	case cli == nil:
		return []observation{first}
	case l.cliAlone() || cli.err != nil && first.err != nil && cli.err.Error() == first.err.Error():
		cli.hosts = l.hosts
		return []observation{*cli}
	}
	first.launch = first.on(host.Editors)
	return []observation{*cli, explainDifference(ctx, first, *cli)}
}

// cliAttempts returns the CLI's two attempts, less one that l already is.
func cliAttempts(l launch) []launch {
	lines := l.on(host.Set{host.CLI})
	framed := lines
	framed.framed = true
	if l.cliAlone() {
		return []launch{framed}
	}
	return []launch{lines, framed}
}

// retryForCLI gives the CLI its own run after a failure, or returns nil if the first speaks for it.
func retryForCLI(ctx context.Context, first observation) *observation {
	if errors.Is(first.err, errGlued) || errors.Is(first.err, errFlood) || errors.Is(first.err, errTooLarge) || first.greeted() && isMethodNotFound(first.err) {
		return nil
	}
	var cli *observation
	last := first
	for _, attempt := range cliAttempts(first.launch) {
		wantsFrames := errors.Is(last.err, errFramed) || !last.greeted() && strings.Contains(strings.ToLower(last.stderr), "content-length")
		if attempt.framed && !wantsFrames {
			break
		}
		if last = observe(ctx, attempt, nil); last.err == nil || !attempt.framed {
			cli = new(last)
		}
	}
	return cli
}

// observeWithSpares runs l. If the server is still silent late in the wait, the CLI's own attempts
// start beside it, since after it they would overrun the entry's timeout. cli is one that worked, if l did not.
func observeWithSpares(ctx context.Context, l launch) (first observation, cli *observation) {
	const longestSpare = 10 * time.Second
	wait := l.wait(host.StartLimit)
	spareCtx, dismiss := context.WithCancel(ctx)
	attempts := cliAttempts(l)
	spares := make([]*observation, len(attempts))
	var running sync.WaitGroup
	for i, attempt := range attempts {
		running.Go(func() {
			if pause(spareCtx, wait-min(wait/3, longestSpare)) {
				spares[i] = new(observe(spareCtx, attempt, nil))
			}
		})
	}
	defer time.AfterFunc(wait, dismiss).Stop()
	first = observe(ctx, l, dismiss)
	dismiss()
	running.Wait()
	if i := slices.IndexFunc(spares, func(spare *observation) bool { return spare != nil && spare.err == nil }); i >= 0 && first.err != nil {
		cli = spares[i]
	}
	return first, cli
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// downloadVariables returns the withheld variables that a package runner may need to reach its registry.
func (l launch) downloadVariables() []string {
	var own []string
	switch strings.TrimSuffix(strings.ToLower(filepath.Base(l.Command)), ".cmd") {
	case "npx", "pnpx", "bunx":
		own = []string{"NPM_CONFIG_REGISTRY", "NPM_CONFIG_CAFILE", "NPM_CONFIG_USERCONFIG", "NODE_EXTRA_CA_CERTS"}
	case "uvx", "pipx":
		own = []string{"UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "PIP_INDEX_URL", "SSL_CERT_FILE"}
	default:
		return nil
	}
	return slices.DeleteFunc(l.withheld(), func(name string) bool {
		return !strings.EqualFold(name, "HTTPS_PROXY") && !slices.Contains(own, strings.ToUpper(name))
	})
}

// changesRoute tells a proxy or a registry, which a download is sure to need, from certificates, which it seldom does.
func changesRoute(variable string) bool { return !strings.Contains(variable, "CERT") }

// investigateDownload lets the CLI go first. Without the shell's proxy or registry settings, npx and
// its like retry in silence for over a minute, so the editors get only about the time that the CLI needed.
func investigateDownload(ctx context.Context, l launch) []observation {
	cli := observe(ctx, l.on(host.Set{host.CLI}), nil)
	if errors.Is(cli.err, errStray) || errors.Is(cli.err, errTimeout) && cli.wait(host.StartLimit) < l.wait(host.StartLimit) {
		return []observation{cli, observe(ctx, l.on(host.Editors), nil)}
	}
	if cli.err != nil {
		cli.hosts = l.hosts
		return []observation{cli}
	}
	const margin = 8 * time.Second
	editors := l.on(host.Editors)
	editors.patience = margin + cli.startTook + cli.listTook
	return []observation{cli, explainDifference(ctx, observe(ctx, editors, nil), cli)}
}
