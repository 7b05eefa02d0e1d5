package wrap

import (
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/secrets"
)

// The kinds of reference: ${secret:NAME} and ${env:NAME}.
const (
	secretKind = "secret"
	envKind    = "env"
)

var referencePattern = lazy.Pattern(`\$\{(secret|env):[^}]+\}`)

func envReference(name string) string { return "${env:" + name + "}" }

// replaceReferences works in one pass, so that a value which looks like a reference stays as it is.
func replaceReferences(text string, value func(kind, name string) (string, bool)) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return referencePattern().ReplaceAllStringFunc(text, func(reference string) string {
		kind, name, _ := strings.Cut(reference[len("${"):len(reference)-1], ":")
		if replacement, ok := value(kind, strings.TrimSpace(name)); ok {
			return replacement
		}
		return reference
	})
}

// SecretNames returns the secrets that a server refers to, sorted. It sees through a wrapped entry.
func SecretNames(server config.Server) []string { return referenceNames(Inner(server), secretKind) }

// EnvNames returns the variables that a server refers to, sorted. It sees through a wrapped entry.
func EnvNames(server config.Server) []string { return referenceNames(Inner(server), envKind) }

// FillSecrets returns the server with the values in place of the references to them.
func FillSecrets(server config.Server, values map[string]string) config.Server {
	valueOf := func(kind, name string) (string, bool) {
		value, found := values[name]
		return value, found && kind == secretKind
	}
	filled := server.MapText(func(text string) string { return replaceReferences(text, valueOf) })
	filled.URL = resolveURL(server.URL, valueOf)
	return filled
}

// RenameSecrets returns the server with each reference to a secret under the name that rename gives.
func RenameSecrets(server config.Server, rename func(name string) string) config.Server {
	return server.MapText(func(text string) string {
		return replaceReferences(text, func(kind, name string) (string, bool) {
			if kind != secretKind {
				return "", false
			}
			renamed := rename(name)
			return secrets.Reference(renamed), renamed != name
		})
	})
}

func referenceNames(server config.Server, wanted string) []string {
	var names []string
	server.MapText(func(text string) string {
		return replaceReferences(text, func(kind, name string) (string, bool) {
			if kind == wanted {
				names = append(names, name)
			}
			return "", false
		})
	})
	slices.Sort(names)
	return slices.Compact(names)
}

func validateReferences(server config.Server) error {
	for _, name := range referenceNames(server, secretKind) {
		if err := secrets.ValidateName(name); err != nil {
			const problem = "the server %q has a ${secret:NAME} that no secret can match: %v"
			return diag.Refuse(problem, server.Name, err).
				WithHint("see the names with: clinectl secret list")
		}
	}
	return nil
}
