package probe

import (
	"context"

	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/wrap"
)

// awaitRefresh returns once the proxy of an entry is not refreshing its login. A refresh token may
// work only once, so a proxy that is killed before it has stored the next one loses the login.
func (l launch) awaitRefresh() {
	spec, wrapped, err := wrap.Read(l.Server)
	if !wrapped || err != nil || spec.Options.Login == "" {
		return
	}
	store := wrap.SecretStore(l.env, spec)
	if missing, _ := store.Missing(spec.Options.Login); len(missing) > 0 {
		return
	}
	// If the lock cannot be had, the proxy cannot have started a refresh either.
	if unlock, err := login.Lock(store, spec.Options.Login); err == nil {
		unlock()
	}
}

// afterRefresh returns a context that ends when ctx has ended and no refresh is under way.
func (l launch) afterRefresh(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopWatching := context.AfterFunc(ctx, func() {
		l.awaitRefresh()
		cancel()
	})
	return later, func() {
		stopWatching()
		l.awaitRefresh()
		cancel()
	}
}
