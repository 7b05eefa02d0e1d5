package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/platform"
)

// companySettings are an organization's limits on MCP servers, as an editor extension cached them.
type companySettings struct {
	path string
	json gjson.Result
}

// readCompanySettings returns the newest settings in each editor's storage. An older file there is
// that of an organization which the person has switched away from.
func readCompanySettings(env platform.Env) []companySettings {
	storages := []string{env.ClineDataDir()}
	for _, editor := range env.Editors() {
		storages = append(storages, env.Join(editor.DataDir, "User/globalStorage", host.ExtensionID))
	}
	var found []companySettings
	for _, storage := range storages {
		path := newestRemoteConfig(filepath.Join(storage, "cache"))
		if data, err := platform.ReadFile(path); err == nil && gjson.ValidBytes(data) {
			found = append(found, companySettings{path: path, json: gjson.ParseBytes(data)})
		}
	}
	return found
}

func newestRemoteConfig(dir string) (path string) {
	var newest time.Time
	entries, _ := os.ReadDir(dir) // only a member of an organization has such a file
	for _, entry := range entries {
		isRemoteConfig := strings.HasPrefix(entry.Name(), "remote_config_") && filepath.Ext(entry.Name()) == ".json"
		if info, err := entry.Info(); err == nil && isRemoteConfig && info.ModTime().After(newest) {
			newest = info.ModTime()
			path = filepath.Join(dir, entry.Name())
		}
	}
	return path
}

// forbids says why the extensions do not connect to a server, or "" if they do.
func (s companySettings) forbids(server config.Server) string {
	lists := func(query, wanted string) bool {
		return slices.ContainsFunc(s.json.Get(query).Array(), func(item gjson.Result) bool { return item.Str == wanted })
	}
	isLocal := server.Command != ""
	switch {
	case isLocal && s.json.Get("mcpMarketplaceEnabled").Type == gjson.False:
		return "allow no local server"
	case isLocal && s.json.Get("allowedMCPServers.#").Int() > 0 && !lists("allowedMCPServers.#.id", server.Name):
		return "allow local servers only under the names that they list"
	case !isLocal && s.json.Get("blockPersonalRemoteMCPServers").Type == gjson.True && !lists("remoteMCPServers.#.url", server.URL):
		return "allow only the remote servers that they list"
	}
	return ""
}

// checkCompanyLimits reports each server that an editor leaves out, with no message, for a company.
func (x *exam) checkCompanyLimits() {
	all := readCompanySettings(x.Env)
	for _, file := range x.files {
		hosts := file.Hosts.Intersect(host.Editors)
		if file.doc == nil || len(hosts) == 0 {
			continue
		}
		for _, entry := range file.doc.Entries {
			server := entry.Server()
			i := slices.IndexFunc(all, func(s companySettings) bool { return s.forbids(server) != "" })
			if i < 0 || server.Disabled || server.Command == "" && server.URL == "" {
				continue
			}
			message := fmt.Sprintf("your organization's settings %s, so the editor does not start %q",
				all[i].forbids(server), entry.Name)
			hint := "ask your administrator to allow it; the settings are cached in " + x.Env.Short(all[i].path)
			x.add(ruleCompanyForbids, hosts, file.at(entry), message, hint)
		}
	}
}
