package importer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// readTimeout merges the client's limits into Cline's one, which covers starting, listing tools and each call.
func (e *entry) readTimeout() {
	call := e.takeSeconds("tool_timeout_sec", seconds)
	start := max(e.takeSeconds("startup_timeout_sec", seconds), e.takeSeconds("startup_timeout_ms", milliseconds))
	if limit := e.takeSeconds("timeout", e.client.timeout); e.client == openCode {
		start = max(start, limit)
	} else {
		call = max(call, limit)
	}
	wanted := call
	if call == 0 && start > host.DefaultTimeout {
		wanted = start
	}
	changed := func(message string) { e.report(ruleChanged, e.value, message, e.setHint("--timeout SECONDS")) }
	if wanted == 0 {
		if start > 0 && start != host.DefaultTimeout {
			changed(fmt.Sprintf("its %v s limit on starting is not kept: Cline's one timeout also limits tool calls, so it stays at %d s",
				start, host.DefaultTimeout))
		}
		return
	}
	timeout := min(max(wanted, host.MinTimeout), host.MaxTimeout)
	e.draft.Server.Timeout = timeout
	if timeout != wanted {
		changed(fmt.Sprintf("its timeout of %v s becomes %v s: Cline allows %d to %d", wanted, timeout, host.MinTimeout, host.MaxTimeout))
	} else if start > timeout {
		changed(fmt.Sprintf("it had %v s to start, and now has its tool timeout of %v s: Cline has one limit for both", start, timeout))
	}
}

// takeSeconds reads a duration. Where the unit is not known, perSecond is 0 and the size decides.
func (e *entry) takeSeconds(key string, perSecond float64) float64 {
	value := e.take(key)
	number := value.Float()
	switch {
	case !value.Exists():
		return 0
	case !(number > 0) || math.IsInf(number, 0) || value.IsBool():
		e.report(ruleDropped, value, key+" is left out: it is not a positive number", e.setHint("--timeout SECONDS"))
		return 0
	case perSecond == 0 && number >= milliseconds, key == "timeout" && perSecond == seconds && number > host.MaxTimeout:
		e.report(ruleChanged, value, fmt.Sprintf("its timeout of %v is taken for milliseconds", number), e.setHint("--timeout SECONDS"))
		return number / milliseconds
	}
	return number / max(perSecond, seconds)
}

func (e *entry) readApproval() {
	server := &e.draft.Server
	for _, key := range []string{"autoApprove", "alwaysAllow"} {
		list := e.take(key)
		if !list.IsArray() && !isEmpty(list) {
			e.report(ruleDropped, list, key+" is left out: it is not a list of tools", e.approveHint())
		}
		for _, tool := range config.Items(list) {
			if tool.Str == "*" {
				e.report(ruleDropped, tool, `"*" is left out of the approved tools: Cline has no wildcard`, e.approveHint())
			} else if tool.Str != "" && !slices.Contains(server.AutoApprove, tool.Str) {
				server.AutoApprove = append(server.AutoApprove, tool.Str)
			}
		}
	}
}

// readLoginClient carries over an OAuth client that was registered beforehand. Tokens stay behind.
func (e *entry) readLoginClient() {
	for _, key := range []string{"oauthClient", "oauth", "auth"} {
		settings := field(e.value, key)
		id, secret := field(settings, "clientId").Str, field(settings, "clientSecret").Str
		if id == "" || e.draft.Server.Type == config.Stdio {
			continue
		}
		client := map[string]string{"clientId": id}
		if secret != "" && !strings.Contains(secret, "${") && !strings.Contains(secret, "{env:") {
			client["clientSecret"] = secret
		} else if secret != "" {
			e.report(ruleDropped, settings, "the OAuth client's secret is left out: Cline's CLI would not expand it", "")
		}
		e.take(key)
		e.draft.Login.Client = config.Raw(client)
		return
	}
}

func (e *entry) approveHint() string {
	return "approve tools by name with: " + diag.Shell("clinectl", "mcp", "approve", e.name) + " TOOL..."
}

// reportRest reports each field that was not translated and that says something.
func (e *entry) reportRest() {
	e.take("name")
	if e.client == zed {
		e.take("source") // only says that the entry is not an extension's
	}
	for _, member := range e.fields {
		key := fold(member.Key.Str)
		allowList := slices.Contains([]string{"includetools", "enabledtools"}, key) && member.Value.IsArray()
		if isEmpty(member.Value) && !allowList { // an empty allow list hides every tool
			continue
		}
		why, hint := "Cline has no such setting", "check that the server does not depend on it"
		switch {
		case allowList:
			why, hint = "Cline offers the model every tool", e.filterHint("--allow-tool", member.Value)
		case key == "excludetools", key == "disabledtools":
			why, hint = "Cline offers the model every tool", e.filterHint("--deny-tool", member.Value)
		case key == "trust", key == "tools", key == "defaulttoolsapprovalmode":
			why, hint = "Cline approves tools one by one", e.approveHint()
		case key == "envfile":
			why, hint = "Cline reads no file of variables", e.setHint("-e NAME=value")
		case strings.HasPrefix(key, "oauth"), key == "auth", key == "scopes":
			why, hint = "a login is not carried over", "log in with: "+diag.Shell("clinectl", "mcp", "login", e.name)
		case slices.Contains([]string{"command", "args", "env", "cwd", "url", "serverurl", "headers"}, key):
			why = fmt.Sprintf("the server is reached over %s, which does not use it", e.draft.Server.Type)
		case slices.Contains([]string{"type", "transport", "transporttype"}, key):
			continue // a second spelling of what was read
		}
		e.report(ruleDropped, member.Key, fmt.Sprintf("%s is left out: %s", member.Key.Str, why), hint)
	}
}

func (e *entry) filterHint(flag string, tools gjson.Result) string {
	words := []string{"clinectl", "mcp", "wrap", e.name}
	for _, tool := range texts(tools) {
		words = append(words, flag, tool)
	}
	return "filter them with: " + diag.Shell(words...)
}

func isEmpty(value gjson.Result) bool {
	if value.Type == gjson.JSON {
		return len(config.Members(value))+len(config.Items(value)) == 0
	}
	return value.Type == gjson.False || value.String() == ""
}
