package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// readSwitch reads whether the server is turned off.
func (e *entry) readSwitch() {
	disabled := e.take("disabled").Bool()
	enabled := e.take("enabled", "isActive")
	isNotEnabled := enabled.Exists() && !enabled.Bool()
	e.draft.Server.Disabled = disabled || isNotEnabled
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
				const message = `"*" is left out of the approved tools: Cline has no wildcard`
				e.report(ruleDropped, tool, message, e.approveHint())
			} else if tool.Str != "" && !slices.Contains(server.AutoApprove, tool.Str) {
				server.AutoApprove = append(server.AutoApprove, tool.Str)
			}
		}
	}
}

func (e *entry) approveHint() string {
	return "approve tools by name with: " + e.command("approve") + " TOOL..."
}

// readLoginClient carries over an OAuth client that was registered beforehand. Tokens stay behind.
func (e *entry) readLoginClient() {
	if e.draft.Server.Type == config.Stdio {
		return
	}
	for _, key := range []string{"oauthClient", "oauth", "auth"} {
		settings := field(e.value, key)
		id := field(settings, "clientId").Str
		if id == "" {
			continue
		}
		secret := field(settings, "clientSecret").Str
		isVariable := strings.Contains(secret, "${") || strings.Contains(secret, "{env:")
		if isVariable && !strings.HasPrefix(secret, "${secret:") {
			e.report(ruleDropped, settings, "the OAuth client's secret is left out: it is the other client's variable",
				"give it when you log in: "+e.command("login")+" --client-secret")
			secret = ""
		}
		e.take(key)
		e.draft.Login = e.draft.Login.WithClient(id, secret)
		return
	}
}

// reportRest reports each field that was not translated and that says something.
func (e *entry) reportRest() {
	// These only label the server, or repeat what has been read.
	for _, key := range []string{"name", "id", "type", "transport", "transportType", "displayName", "bundled"} {
		e.take(key)
	}
	if e.client == zed {
		e.take("source") // it only says that the entry is not an extension's
	}
	for _, member := range e.fields {
		// An empty allow list does say something: it hides every tool.
		if isEmpty(member.Value) && !isAllowList(member) {
			continue
		}
		why, hint := e.explainDropped(member)
		e.report(ruleDropped, member.Key, fmt.Sprintf("%s is left out: %s", member.Key.Str, why), hint)
	}
}

func isAllowList(member config.Member) bool {
	key := normalizeName(member.Key.Str)
	return (key == "includetools" || key == "enabledtools") && member.Value.IsArray()
}

func (e *entry) explainDropped(member config.Member) (why, hint string) {
	const checkIt = "check that the server does not depend on it"
	key := normalizeName(member.Key.Str)
	if isAllowList(member) {
		return "Cline offers the model every tool", e.filterHint("--allow-tool", member.Value)
	}
	if strings.HasPrefix(key, "oauth") || key == "auth" || key == "scopes" {
		return "a login is not carried over", "log in with: " + e.command("login")
	}
	switch key {
	case "excludetools", "disabledtools":
		return "Cline offers the model every tool", e.filterHint("--deny-tool", member.Value)
	case "trust", "tools", "defaulttoolsapprovalmode":
		return "Cline approves tools one by one", e.approveHint()
	case "envfile":
		return "Cline reads no file of variables", e.setHint("-e NAME=VALUE")
	case "envkeys":
		return "the values of these variables are in the other client's keychain", e.setHint("--secret NAME")
	case "command", "args", "env", "cwd", "url", "serverurl", "headers":
		return fmt.Sprintf("the server is reached over %s, which does not use it", e.draft.Server.Type), checkIt
	}
	return "Cline has no such setting", checkIt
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
