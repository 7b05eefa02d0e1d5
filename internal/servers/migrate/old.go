package migrate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/platform"
)

func scopesDir(env platform.Env) string { return filepath.Join(env.StateDir(), "scopes") }

func projectsDir(env platform.Env) string { return filepath.Join(env.StateDir(), "projects") }

func isOldPath(env platform.Env, path string) bool {
	return filepath.Dir(path) == scopesDir(env) || filepath.Dir(path) == projectsDir(env)
}

// keyOf returns the KEY after which an old file is named.
func keyOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".json") }

func oldToolsPath(env platform.Env, key, server string) string {
	return filepath.Join(env.StateDir(), "accepted", digest(key + ".json\x00" + server)[:32]+".json")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// oldState holds the content of the old files at one moment, by path.
type oldState map[string][]byte

// readOldState leaves out the files that are damaged.
func readOldState(env platform.Env) (oldState, error) {
	state := oldState{}
	for _, dir := range []string{scopesDir(env), projectsDir(env)} {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			data, err := platform.ReadFile(path)
			if err == nil && filepath.Ext(path) == ".json" && rootIn(data) != "" {
				state[path] = data
			}
		}
	}
	return state, nil
}

// rootIn returns the folder that an old file is about, or "" if the file is damaged.
func rootIn(data []byte) string {
	var header oldProject
	if _, err := config.Parse(data); err != nil || json.Unmarshal(data, &header) != nil || header.Version != 1 {
		return ""
	}
	return header.Root
}

// oldProject is projects/KEY.json.
type oldProject struct {
	Version    int                             `json:"version"`
	Root       string                          `json:"root"`
	Accepted   map[string][]string             `json:"accepted"`
	Live       map[string]map[string]oldSynced `json:"live"` // by file or scopeKey, then by server
	Everywhere bool                            `json:"everywhere"`
}

const scopeKey = "scope"

// oldSynced is the team's side of an entry that sync wrote.
type oldSynced struct {
	Launch       string     `json:"launch"`
	Timeout      float64    `json:"timeout"`
	Disabled     bool       `json:"disabled"`
	AutoApprove  []string   `json:"autoApprove"`
	KeepDisabled bool       `json:"keepDisabled"` // the person had disabled it before the team did
	Parked       *oldParked `json:"parked"`
}

// oldParked is what an entry held when sync removed it.
type oldParked struct {
	Timeout     float64         `json:"timeout"`
	Disabled    bool            `json:"disabled"`
	AutoApprove []string        `json:"autoApprove"`
	Origin      string          `json:"origin"`
	OAuth       json.RawMessage `json:"oauth"`
	OAuthClient json.RawMessage `json:"oauthClient"`
	Proxy       wrap.Options    `json:"proxy"`
	Secrets     []string        `json:"secrets"`
}

// oldFolder is all that was stored about one folder.
type oldFolder struct {
	oldProject
	entries  []config.Entry
	switches map[string]bool
}

func (s oldState) folder(env platform.Env, key string) oldFolder {
	folder := oldFolder{switches: map[string]bool{}}
	// A copy in the history may be damaged, and then holds nothing.
	_ = json.Unmarshal(s[filepath.Join(projectsDir(env), key+".json")], &folder.oldProject)
	scope, err := config.Parse(s[filepath.Join(scopesDir(env), key+".json")])
	if err != nil {
		return folder
	}
	folder.entries = scope.Entries
	for _, member := range config.Members(config.Field(scope.Root, "switches")) {
		if member.Value.IsBool() {
			folder.switches[member.Key.Str] = member.Value.Type == gjson.True
		}
	}
	return folder
}

// ownSuffix ended the name of a secret that was one repository's own value.
var ownSuffix = lazy.Pattern(`\.in-[\w-]*-[0-9a-f]{8}$`)

func withoutSuffix(name string) string { return ownSuffix().ReplaceAllString(name, "") }

// suffixOf returns the ownSuffix of the repository with this main checkout.
func suffixOf(root string) string {
	gitDir := filepath.Join(root, ".git")
	if resolved, err := filepath.EvalSymlinks(gitDir); err == nil {
		gitDir = resolved
	}
	name := strings.ReplaceAll(secrets.NamePart(filepath.Base(filepath.Dir(gitDir))), ".", "-")
	return ".in-" + name[:min(len(name), 16)] + "-" + digest(gitDir)[:8]
}
