package probe

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/launcher"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
)

// investigate runs a launch, and if it fails whatever else tells its hosts apart. Each host is in
// one observation.
func investigate(ctx context.Context, l launch) []observation {
	switch {
	case wrap.Inner(l.Server).Type != config.Stdio:
		return investigateRemote(ctx, l)
	case !l.hosts.Overlaps(host.RunsInShell):
		return []observation{explainEditors(observe(ctx, l, nil))}
	}
	first, cli := observeWithSpares(ctx, l)
	if cli == nil && first.err != nil && !errors.Is(first.err, errTimeout) {
		cli = retryForCLI(ctx, first)
	}
	switch {
	case cli == nil:
		return []observation{first}
	case l.cliAlone() || isSameFailure(cli.err, first.err):
		cli.hosts = l.hosts
		return []observation{*cli}
	}
	first.launch = first.on(host.RunsInEditor)
	cli.contrasted = true
	return []observation{*cli, explainDifference(ctx, first, *cli)}
}

func isSameFailure(a, b error) bool { return a != nil && b != nil && a.Error() == b.Error() }

// wantsFrames reports whether the server seems to expect Content-Length headers.
func (o *observation) wantsFrames() bool {
	mentionsHeader := strings.Contains(strings.ToLower(o.stderr), "content-length")
	return errors.Is(o.err, errFramed) || mentionsHeader && !o.greeted()
}

// cliAttempts returns the CLI's two attempts, less one that l already is.
func cliAttempts(l launch) []launch {
	lines := l.on(host.HasOwnStdioClient)
	framed := lines
	framed.framed = true
	if l.cliAlone() {
		return []launch{framed}
	}
	return []launch{lines, framed}
}

// retryForCLI gives the CLI its own run after a failure, or returns nil if the first speaks for it.
func retryForCLI(ctx context.Context, first observation) *observation {
	if errors.Is(first.err, errGlued) || errors.Is(first.err, errFlood) || errors.Is(first.err, errTooLarge) ||
		first.greeted() && isMethodNotFound(first.err) {
		return nil
	}
	var cli *observation
	last := first
	for _, attempt := range cliAttempts(first.launch) {
		if attempt.framed && !last.wantsFrames() {
			break
		}
		last = observe(ctx, attempt, nil)
		if last.err == nil || !attempt.framed {
			cli = new(last)
		}
	}
	return cli
}

// observeWithSpares runs l. If the server is still silent late in the wait, the CLI's own attempts
// start beside it, since after it they would overrun the entry's timeout. cli is one that tells
// more than l did.
func observeWithSpares(ctx context.Context, l launch) (first observation, cli *observation) {
	began := time.Now()
	wait := l.wait(host.StartLimit)
	firstCtx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	spareCtx, dismiss := context.WithCancel(ctx)
	attempts := cliAttempts(l)
	spares := make([]*observation, len(attempts))
	var running sync.WaitGroup
	for i, attempt := range attempts {
		running.Go(func() {
			delay, early := l.spareDelay(attempt)
			if !mcp.Pause(spareCtx, delay) {
				return
			}
			spares[i] = new(observe(spareCtx, attempt, nil))
			if early && spares[i].err == nil && spareCtx.Err() == nil {
				giveUp(errTimeout)
			}
		})
	}
	defer time.AfterFunc(wait, dismiss).Stop()
	first = observe(firstCtx, l, dismiss)
	if firstCtx.Err() != nil {
		first.patience = time.Since(began)
	}
	dismiss()
	running.Wait()
	if first.err == nil {
		return first, nil
	}
	worked := func(spare *observation) bool { return spare != nil && spare.err == nil }
	if i := slices.IndexFunc(spares, worked); i >= 0 {
		return first, spares[i]
	}
	// Only the run that reached the registry can say that it has no such package.
	if spare := spares[0]; spare != nil && l.lacksRoute() && errors.Is(first.err, errTimeout) {
		if _, exited := errors.AsType[exitError](spare.err); exited {
			return first, spare
		}
	}
	return first, nil
}

// spareDelay returns how long l may stay silent before an attempt of the CLI's starts beside it.
// Without the shell's proxy or registry, npx and its like retry in silence for over a minute: the
// attempt then starts early, and if it works l is not waited out.
func (l launch) spareDelay(attempt launch) (delay time.Duration, early bool) {
	const longestSpare = 10 * time.Second
	const headStart = 8 * time.Second
	wait := l.wait(host.StartLimit)
	late := wait - min(wait/3, longestSpare)
	if late > headStart && !attempt.framed && l.lacksRoute() {
		return headStart, true
	}
	return late, false
}

// downloadVariables returns the withheld variables that a package runner may need to reach its
// registry.
func (l launch) downloadVariables() []string {
	var own []string
	switch l.Launch().Registry {
	case launcher.NPM:
		own = []string{
			"NPM_CONFIG_REGISTRY", "NPM_CONFIG_CAFILE", "NPM_CONFIG_USERCONFIG", "NODE_EXTRA_CA_CERTS",
		}
	case launcher.PyPI:
		own = []string{"UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "PIP_INDEX_URL", "SSL_CERT_FILE"}
	default:
		return nil
	}
	return slices.DeleteFunc(l.withheld(), func(name string) bool {
		return !strings.EqualFold(name, "HTTPS_PROXY") && !slices.Contains(own, strings.ToUpper(name))
	})
}

// lacksRoute reports whether l withholds a proxy or a registry, which a download is sure to need.
// Certificates it seldom does.
func (l launch) lacksRoute() bool {
	isRoute := func(name string) bool { return !strings.Contains(name, "CERT") }
	return !l.cliAlone() && slices.ContainsFunc(l.downloadVariables(), isRoute)
}
