package config

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

const (
	inCommittedFile = ", in a file that is meant to be committed"
	useSecretHint   = "write ${secret:NAME} in its place, and store the value with: clinectl secret set NAME"
)

// checkCredentials reports the credentials in an entry of a project's file. It also looks at the
// fields that the entry's type ignores, since they are committed all the same.
func (e entryLinter) checkCredentials() {
	if !e.Project {
		return
	}
	for _, value := range e.valuesOf("command", "args", "cwd", "env", "url", "headers") {
		if value.isCredential() && !isPlaceholder(value) {
			e.reportCredential(value.Result, value.String()+" holds a credential", useSecretHint)
		}
	}
	login := lastValue(e.fields, "oauth")
	if Field(login, "tokens").Exists() {
		e.reportCredential(login, `"oauth" holds a login`, "remove it: each person logs in from Cline")
	}
	secret := Field(lastValue(e.fields, "oauthClient"), "clientSecret")
	if redact.IsCredential("clientSecret", secret.Str) {
		e.reportCredential(secret, `"clientSecret" holds a credential`, "remove it")
	}
}

// isCredential is stricter for the fields in which a long random word is seldom anything else.
func (v launchValue) isCredential() bool {
	if slices.Contains([]string{"env", "headers", "url"}, v.field) {
		return redact.MayBeCredential(v.name, v.Str)
	}
	return redact.IsCredential(v.name, v.Str)
}

func (e entryLinter) reportCredential(value gjson.Result, cause, hint string) {
	e.credentials = append(e.credentials, diag.Edit{Start: value.Index, End: value.Index + len(value.Raw)})
	e.warn(ruleCredential, host.All, value, cause+inCommittedFile, hint)
}

// checkStrayCredentials reports the credentials of a project's file that lie outside the fields of
// its entries: in a comment, an unknown or repeated key, or text that does not parse.
func (l *linter) checkStrayCredentials() {
	if !l.Project {
		return
	}
	slices.SortFunc(l.credentials, func(a, b diag.Edit) int { return a.Start - b.Start })
	reported := l.credentials
	for _, match := range redact.Credentials(l.source) {
		for len(reported) > 0 && reported[0].End <= match.Start {
			reported = reported[1:]
		}
		if len(reported) > 0 && reported[0].Start <= match.Start {
			continue
		}
		// The line is quoted up to this place, so it must lie before the credential.
		lineStart := strings.LastIndexByte(l.source[:match.Start], '\n') + 1
		l.report(problem{
			rule: ruleCredential, hosts: host.All, offset: max(match.Start-1, lineStart),
			message: "here is " + match.Kind + inCommittedFile, hint: "remove it, and revoke it if it has been pushed",
		})
	}
}
