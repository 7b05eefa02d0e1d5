package proxy

import (
	"context"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// link is the way to a server. A request that it cannot get answered comes back as an error reply.
type link interface {
	send(message)
	// close ends the server or the session. Unless ctx has ended, a server may first finish by itself.
	close(ctx context.Context)
}

// serverLink is a link to one real server.
type serverLink interface {
	link
	// processCount returns how many processes the server has on this machine.
	processCount() int
}

// linkEvents is where a link takes what comes from its server.
type linkEvents struct {
	stderr   io.Writer
	masks    masks
	deliver  func(message)
	tooLarge func(id gjson.Result)
	ended    func(serverExit) // only a server that was started has an exit
}

// open starts or dials the server, with the values that its secrets and variables have now.
func (r *relay) open(ctx context.Context, env platform.Env, spec wrap.Spec, events linkEvents) (serverLink, error) {
	launch, err := wrap.Resolve(ctx, env, spec)
	if err != nil {
		return nil, err
	}
	for _, name := range launch.Unset {
		const warning = ownPrefix + "the variable %s is not set, so its reference stays as written\n"
		fmt.Fprintf(events.stderr, warning, diag.SafeLine(name))
	}
	r.memory.noteStart(remembered.ConditionsOf(env, launch))

	env = wrap.NetworkEnv(env)
	events.masks = newMasks(launch)
	tokens := loginOf(env, spec, launch.Server.URL)
	switch tokens := tokens.(type) {
	case *login.Keeper:
		events.masks.keeper = tokens
	case mcp.FixedToken:
		events.masks.secrets = append(events.masks.secrets, string(tokens))
	}
	r.masks.Store(&events.masks)

	bridge := newBridge(events.deliver)
	events.deliver = bridge.receive
	if launch.Server.Type == config.Stdio {
		bridge.serverLink, err = startServer(env, launch, events)
	} else {
		bridge.serverLink, err = dialServer(env, launch.Server, tokens, events)
	}
	if err != nil {
		return nil, err
	}
	return bridge, nil
}

// loginOf returns what supplies the tokens for the server at address, or nil if it has no login.
func loginOf(env platform.Env, spec wrap.Spec, address string) mcp.Login {
	unsaved, isUnsaved := wrap.UnsavedSecret(env, spec.Options.Login)
	switch {
	case isUnsaved: // it is not stored yet, so it must not be refreshed
		grant, _ := login.Decode(unsaved)
		return mcp.FixedToken(grant.State.Tokens.Access)
	case spec.Options.Login != "":
		return login.NewKeeper(wrap.SecretStore(env, spec), spec.Options.Login, address)
	case spec.Token != "":
		return mcp.FixedToken(spec.Token)
	}
	return nil
}
