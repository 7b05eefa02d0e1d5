package servers

import (
	"context"
	"strings"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
)

// Credentials says what becomes of a credential that a changed entry holds in the clear.
type Credentials int

// The choices.
const (
	// LeaveCredentials is for a command that does not describe the server.
	LeaveCredentials Credentials = iota
	// StoreIfProxied moves it to the secret store if the entry runs through clinectl anyway.
	StoreIfProxied
	// StoreOrOffer does the same, and offers the store for any other entry.
	StoreOrOffer
)

// planCredentials keeps credentials out of the person's own entries, as the request says.
func (m Manager) planCredentials(ctx context.Context, plan *Plan) error {
	if plan.Credentials == LeaveCredentials || plan.Scope == Project {
		return nil
	}
	after, err := m.foresee(plan)
	if err != nil {
		return err
	}
	after = ownFiles(after, plan.Scope)
	var plain []config.Server
	seen := map[string]bool{}
	for _, edit := range plan.Edits {
		entry, err := after.Entry(edit.Name)
		if err != nil || seen[edit.Name] || !HoldsCredentials(entry.Server) {
			continue
		}
		seen[edit.Name] = true
		if entry.Wrapped || after.Holding(edit.Name)[0].IsScope() {
			plan.storeCredentials(ctx, entry.Server)
		} else if !entry.Login.HasTokens() { // Cline refreshes a login only if it dials the server itself
			plain = append(plain, entry.Server)
		}
	}
	if len(plain) > 0 && plan.Credentials == StoreOrOffer && !m.Choices().StoreCredentials {
		plan.Questions = append(plan.Questions, m.offerSecretStore(ctx, plan, plain))
	}
	return nil
}

// HoldsCredentials reports whether a server has a credential in the clear.
func HoldsCredentials(server config.Server) bool {
	_, values := secrets.Extract(server)
	return len(values) > 0
}

func (plan *Plan) storeCredentials(ctx context.Context, server config.Server) {
	plan.addPersonal(plan.credentialsEdit(ctx, server))
}

// credentialsEdit puts a server's credentials among the plan's secrets, and returns the edit that
// makes its entry refer to them.
func (plan *Plan) credentialsEdit(ctx context.Context, server config.Server) Edit {
	moved := plan.Secrets.Extract(ctx, server, plan.hiddenIn(server))
	return Change(server.Name, func(entry *live.Entry) error {
		if entry.SameLaunch(server) { // another file's copy may have other credentials
			entry.Args = moved.Args
			entry.Env = moved.Env
			entry.URL = moved.URL
			entry.Headers = moved.Headers
		}
		return nil
	})
}

// hiddenIn returns the values that only the person or a listing calls secret, and that a server
// holds in the clear. One that is on its way to the store filled no blank, so where it also stands
// in the entry, it is another word.
func (r Request) hiddenIn(server config.Server) []string {
	stored := map[string]bool{}
	for _, value := range r.Secrets.Values {
		stored[value] = true
	}
	var held []string
	for _, value := range r.Hidden {
		if !stored[value] && !server.MapText(masker([]string{value})).SameLaunch(server) {
			held = append(held, value)
		}
	}
	return held
}

// withSecretsStored returns a server whose credentials are on their way to the store.
func (r Request) withSecretsStored(ctx context.Context, server config.Server) config.Server {
	if wrap.IsWrapped(server) {
		return server
	}
	return r.Secrets.Extract(ctx, server, r.hiddenIn(server))
}

func (m Manager) offerSecretStore(ctx context.Context, plan *Plan, plain []config.Server) Question {
	var names []string
	for _, server := range plain {
		names = append(names, server.Name)
	}
	whose := "the credentials of " + strings.Join(names, ", ")
	return Question{
		Kind: Preference,
		Text: "Keep " + whose + " in the secret store?",
		Explain: func() {
			m.say("Cline keeps credentials in its settings, as plain text. " +
				"With the secret store, it starts the server through clinectl instead.")
		},
		OnYes: func() {
			for _, server := range plain {
				plan.storeCredentials(ctx, server)
			}
		},
		Unasked: func() {
			m.say("Cline's settings get %s as plain text. To move them to the secret store: clinectl doctor --fix", whose)
		},
	}
}
