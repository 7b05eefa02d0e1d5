package servers

import (
	"context"

	"clinectl/config"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/release"
	"clinectl/platform"
)

// verifyAfterDownload is probe.Verify, but does not count a first download as the server's start.
// A quick start costs nothing more: only a slow one is repeated, once the packages are there.
func verifyAfterDownload(ctx context.Context, env platform.Env, server config.Server, opts probe.Options) probe.Result {
	result := probe.Verify(ctx, env, server, opts)
	inner := wrap.Inner(server)
	downloads := inner.Type == config.Stdio && inner.Launch().Package.Text != ""
	if !downloads || !result.StartedTooSlowly() {
		return result
	}
	// A start that was cut off has not finished its download.
	if result.ToolList == nil && release.Download(ctx, env, inner) != nil {
		return result
	}
	return probe.Verify(ctx, env, server, opts)
}
