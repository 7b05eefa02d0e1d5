// Package hub asks the hub of Cline's CLI about its plugins. The hub is the background process that
// runs the CLI's tasks. It keeps in memory which plugins it has blocked, and tells only its clients.
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/net/websocket"

	"clinectl/platform"
)

// answerLimit bounds one command. Reloading a plugin starts a worker, which Cline gives 8 seconds.
const answerLimit = 10 * time.Second

// ErrNotRunning means that there is no hub to ask.
var ErrNotRunning = errors.New("no hub is running")

// PluginFailure returns why the hub has blocked the plugin at path, or "" if it has not.
func PluginFailure(ctx context.Context, env platform.Env, path string) (string, error) {
	reply, err := command(ctx, env, "plugins.list", nil)
	if err != nil {
		return "", err
	}
	for _, plugin := range reply.Get("plugins").Array() {
		// A setup that failed costs only its own task.
		isBlocked := plugin.Get("state").Str == "failed" && plugin.Get("lastError.phase").Str != "setup"
		if isBlocked && platform.SameFile(plugin.Get("pluginPath").Str, path) {
			return cmp.Or(plugin.Get("lastError.message").Str, "no cause is given"), nil
		}
	}
	return "", nil
}

// ReloadPlugin makes the hub load the plugin at path afresh, which ends a block.
func ReloadPlugin(ctx context.Context, env platform.Env, path string) error {
	_, err := command(ctx, env, "plugins.reload", map[string]string{"plugin": path})
	return err
}

func command(ctx context.Context, env platform.Env, name string, payload map[string]string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	connection, err := dial(ctx, env)
	if err != nil {
		return gjson.Result{}, err
	}
	context.AfterFunc(ctx, func() { _ = connection.Close() })

	type envelope struct {
		Version   string            `json:"version"`
		Command   string            `json:"command"`
		RequestID string            `json:"requestId"`
		Payload   map[string]string `json:"payload,omitempty"`
	}
	request := struct {
		Kind     string   `json:"kind"`
		Envelope envelope `json:"envelope"`
	}{"command", envelope{Version: "v1", Command: name, RequestID: "clinectl", Payload: payload}}
	if err := websocket.JSON.Send(connection, request); err != nil {
		return gjson.Result{}, err
	}
	for {
		var text string
		if err := websocket.Message.Receive(connection, &text); err != nil {
			return gjson.Result{}, cmp.Or(ctx.Err(), err)
		}
		reply := gjson.Get(text, "envelope")
		switch {
		case gjson.Get(text, "kind").Str != "reply":
		case !reply.Get("ok").Bool():
			return gjson.Result{}, fmt.Errorf("the hub refused %s: %s", name, reply.Get("error.message").Str)
		default:
			return reply.Get("payload"), nil
		}
	}
}

// dial connects as Cline's own clients do, and only to a hub on this machine.
func dial(ctx context.Context, env platform.Env) (*websocket.Conn, error) {
	var discovery struct {
		URL   string `json:"url"`
		Token string `json:"authToken"`
	}
	usual := filepath.Join(env.ClineDataDir(), "locks", "hub", "production.json")
	data, _ := platform.ReadFile(cmp.Or(env.Get("CLINE_HUB_DISCOVERY_PATH"), usual))
	if json.Unmarshal(data, &discovery) != nil {
		return nil, ErrNotRunning
	}
	address, err := url.Parse(discovery.URL)
	if err != nil || !net.ParseIP(address.Hostname()).IsLoopback() {
		return nil, ErrNotRunning
	}
	settings, err := websocket.NewConfig(discovery.URL, "http://"+address.Host)
	if err != nil {
		return nil, err
	}
	settings.Protocol = []string{"cline-hub-auth." + discovery.Token}
	connection, err := settings.DialContext(ctx)
	if err != nil { // A hub that was killed leaves its file behind.
		return nil, ErrNotRunning
	}
	return connection, nil
}
