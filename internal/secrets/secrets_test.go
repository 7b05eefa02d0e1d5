package secrets

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/testutil/seeded"
	"clinectl/platform"
)

func fileStore(t *testing.T) Store {
	return Store{Env: platform.Env{OS: runtime.GOOS, Vars: []string{"CLINECTL_HOME=" + t.TempDir(), BackendVariable + "=file"}}}
}

func TestExtract(t *testing.T) {
	const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	before := config.Server{
		Name: "my db", URL: "https://example.com/mcp?team=a&api_key=p1",
		Args: []string{"--token", "p2", "--password=p3", "postgres://me:p4@db/x", "--header", "X-Api-Key: p5", "--rev", commit},
		Env: map[string]string{"API_KEY": "p6\nsecond line", "REGION": "eu", "OLD_TOKEN": "${secret:kept}",
			"DB": "pg://me:p7@${env:HOST}"},
		Headers: map[string]string{"Authorization": "Bearer p8"},
	}
	after, values := Extract(before, "my-db.API_KEY")
	want := map[string]string{
		"my-db.url": "p1", "my-db.token": "p2", "my-db.password": "p3", "my-db.argument": "p4", "my-db.X-Api-Key": "p5",
		"my-db.API_KEY-2": "p6\nsecond line", "my-db.DB": "p7", "my-db.Authorization": "p8",
	}
	if !maps.Equal(values, want) {
		t.Errorf("got %q", values)
	}
	if after.Headers["Authorization"] != "Bearer ${secret:my-db.Authorization}" || !resolved(after, values).SameLaunch(before) {
		t.Errorf("got %+v", after)
	}
	if _, more := Extract(after); len(more) > 0 {
		t.Errorf("a second run moved %q", more)
	}
}

func resolved(server config.Server, values map[string]string) config.Server {
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, Reference(name), value)
	}
	return server.MapText(strings.NewReplacer(pairs...).Replace)
}

func TestExtractNeverChangesWhatTheServerGets(t *testing.T) {
	words := []string{"--token", "=", ":", " ", "Bearer ", "key=", "a1", "pg://u:", "@h", "\n", "********", "${env:A}", "&", "é"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	seeded.Check(t, func(t *rapid.T) {
		before := config.Server{
			Name: rapid.String().Draw(t, "name"), URL: text.Draw(t, "url"), Args: rapid.SliceOf(text).Draw(t, "args"),
			Env: map[string]string{"TOKEN": text.Draw(t, "token"), "OTHER": text.Draw(t, "other")},
		}
		after, values := Extract(before)
		if !resolved(after, values).SameLaunch(before) {
			t.Fatalf("got %q and %q", fmt.Sprint(after), values)
		}
		for name, value := range values {
			if err := validate(name, value); err != nil {
				t.Fatalf("%q: %v", name, err)
			}
		}
	})
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	store := fileStore(t)
	names := []string{"a", "b", "c", "d"}
	var group sync.WaitGroup
	for _, name := range names {
		group.Go(func() {
			if _, err := store.Set(t.Context(), name, "value"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got, err := store.Names(); err != nil || !slices.Equal(got, names) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFileThatCannotBeReadIsNeitherQuotedNorReplaced(t *testing.T) {
	for content, want := range map[string]string{
		`{"version":1,"secrets":{"a":{"store":"file","value":hunter2}}}`: "not the UTF-8 JSON",
		`{"version":1,"secrets":{"a":{"value":"hunter2"}}}`:              "neither keychain nor file",
		`{"version":2,"secrets":["hunter2"]}`:                            "version 2",
	} {
		store := fileStore(t)
		if err := os.WriteFile(store.Path(), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := store.Set(t.Context(), "b", "value")
		if kept, _ := os.ReadFile(store.Path()); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter") || string(kept) != content {
			t.Errorf("got %v, and %s", err, kept)
		}
	}
}

func TestGivesUpOnAnUnlockPromptThatNoOneAnswers(t *testing.T) {
	prompt, dismiss := context.WithCancel(t.Context())
	defer dismiss()
	_, err := keychain{wait: time.Millisecond}.call(t.Context(), func() (string, error) {
		<-prompt.Done()
		return "", nil
	})
	if err == nil || !strings.Contains(err.Error(), "no answer") {
		t.Errorf("got %v", err)
	}
}
