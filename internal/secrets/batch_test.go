package secrets

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/store"
)

func TestExtractMovesAHiddenValueOutOfArguments(t *testing.T) {
	batch := Batch{Store: fileStore(t)}
	server := config.Server{Name: "bank", Command: "x", Args: []string{"--pin=4711", "4711", "v47110", "${env:4711}"}}
	server = batch.Extract(t.Context(), server, []string{"4711"})
	if want := []string{"--pin=${secret:bank.secret}", "${secret:bank.secret}", "v47110", "${env:4711}"}; !slices.Equal(server.Args, want) {
		t.Errorf("arguments %q, want %q", server.Args, want)
	}
	if !maps.Equal(batch.Values, map[string]string{"bank.secret": "4711"}) {
		t.Errorf("secrets %v", batch.Values)
	}
}

func TestNameIsNeverAnotherServersInAnyCase(t *testing.T) {
	batch := Batch{Store: fileStore(t), Users: func() map[string][]string { return map[string][]string{"github.TOKEN": {"github"}} }}
	if name := batch.Name("github", "TOKEN", ""); name != "github.TOKEN" {
		t.Errorf("its own user got %s", name)
	}
	if name := batch.Name("GitHub", "TOKEN", ""); name != "GitHub.TOKEN-2" {
		t.Errorf("another server got %s", name)
	}
}

func TestCommitPutsSecretsBackWhenSavingFails(t *testing.T) {
	batch := Batch{Store: fileStore(t), Values: map[string]string{"old": "second", "new": "first"}}
	if _, err := batch.Store.Set(t.Context(), "old", "first"); err != nil {
		t.Fatal(err)
	}
	refused := errors.New("refused")
	if _, err := batch.Commit(t.Context(), func(...store.Change) error { return refused }); !errors.Is(err, refused) {
		t.Fatalf("got %v", err)
	}
	names, _ := batch.Store.Names()
	if value, _ := batch.Store.Get(t.Context(), "old"); value != "first" || !slices.Equal(names, []string{"old"}) {
		t.Errorf("the store has %v, and old is %q", names, value)
	}
}

func TestCommitKeepsAKeychainItemThatItCannotRead(t *testing.T) {
	const index = `{"version":1,"secrets":{"old":{"store":"keychain"}}}`
	batch := Batch{Store: fileStore(t), Values: map[string]string{"old": "second"}}
	if !UsesBus(batch.Store.Env) {
		t.Skip("this system's keychain cannot be put out of reach")
	}
	if err := os.WriteFile(batch.Store.Path(), []byte(index), 0o600); err != nil {
		t.Fatal(err)
	}
	refused := errors.New("refused")
	_, err := batch.Commit(t.Context(), func(...store.Change) error { return refused })
	after, _ := os.ReadFile(batch.Store.Path())
	if !errors.Is(err, refused) || strings.Join(strings.Fields(string(after)), "") != index {
		t.Errorf("got %v, and the index %s", err, after)
	}
}
