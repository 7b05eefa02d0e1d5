package remembered

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/jsontext"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/platform"
)

// Conditions are what a server's answers can depend on, beyond the text of its entry.
type Conditions struct {
	folder      string            // where it starts; empty for a remote server
	inputs      string            // a digest of the values of its secrets and variables
	secrets     map[string]string // the stored values, by name
	cannotStart bool              // a secret cannot be read, so the server could not start anyway
}

// ConditionsOf returns the conditions of a server that is about to start.
func ConditionsOf(env platform.Env, launch wrap.Resolved) Conditions {
	return Conditions{
		folder:  FolderOf(env, launch.Server),
		inputs:  digest(launch.SecretsByName, launch.Variables),
		secrets: launch.SecretsByName,
	}
}

// ConditionsNow returns the conditions under which a server would start now.
func ConditionsNow(ctx context.Context, env platform.Env, spec wrap.Spec) Conditions {
	launch, err := wrap.Resolve(ctx, env, spec)
	if err != nil {
		return Conditions{folder: FolderOf(env, spec.Server), cannotStart: true}
	}
	return ConditionsOf(env, launch)
}

// FolderOf returns the folder in which a server starts, or "" for a remote one.
func FolderOf(env platform.Env, server config.Server) string {
	if server.Type != config.Stdio {
		return ""
	}
	folder := env.Abs(server.Cwd)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return resolved
	}
	return folder
}

// digest keeps only 16 bits. That is enough to notice a change, and too little to confirm a guess
// at a password.
func digest(secretValues, variables map[string]string) string {
	if len(secretValues)+len(variables) == 0 {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", secretValues, variables))
	return fmt.Sprintf("%x", sum[:2])
}

// hideSecrets replaces each stored value in the answers with its reference, from which
// restoreSecrets gets the server's own words back. A value that is spelled another way can only be
// masked, and then the answers are no longer exact.
func (c Conditions) hideSecrets(answers Answers) (hidden Answers, exact bool) {
	if len(c.secrets) == 0 {
		return answers, true
	}
	var pairs []string
	for _, name := range c.secretNames() {
		pairs = append(pairs, c.secrets[name], secrets.Reference(name))
	}
	toReference := strings.NewReplacer(pairs...)
	otherSpellings := redact.Known(slices.Collect(maps.Values(c.secrets)))

	exact = true
	hidden = answers.mapStrings(func(text string) string {
		if otherSpellings.MaskValues(text) == text {
			return text
		}
		// The references are left out of this test, since a secret's name may contain its value.
		rest := text
		for _, value := range otherSpellings {
			rest = strings.ReplaceAll(rest, value, " ")
		}
		if otherSpellings.MaskValues(rest) != rest {
			exact = false
			return otherSpellings.MaskValues(text)
		}
		return toReference.Replace(text)
	})
	return hidden, exact
}

func (c Conditions) restoreSecrets(answers Answers) Answers {
	if len(c.secrets) == 0 {
		return answers
	}
	var pairs []string
	for _, name := range c.secretNames() {
		pairs = append(pairs, secrets.Reference(name), c.secrets[name])
	}
	return answers.mapStrings(strings.NewReplacer(pairs...).Replace)
}

// secretNames puts longer values first, so that one which contains another is replaced whole.
func (c Conditions) secretNames() []string {
	names := slices.Sorted(maps.Keys(c.secrets))
	names = slices.DeleteFunc(names, func(name string) bool { return c.secrets[name] == "" })
	slices.SortStableFunc(names, func(a, b string) int { return len(c.secrets[b]) - len(c.secrets[a]) })
	return names
}

// mapStrings returns a copy in which change has been applied to every string.
func (a Answers) mapStrings(change func(string) string) Answers {
	changed := Answers{Greeting: json.RawMessage(jsontext.MapStrings(string(a.Greeting), change))}
	for method, list := range a.Lists {
		changed.SetList(method, json.RawMessage(jsontext.MapStrings(string(list), change)))
	}
	return changed
}
