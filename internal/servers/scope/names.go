package scope

import (
	"fmt"
	"path/filepath"
	"strings"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

// nameEntries gives each stand-in its server's name if that is free, and adds the project's folder
// otherwise. A stand-in keeps its name for as long as another project has a server of that name.
func nameEntries(needs []need, existing map[Key]standIn, taken map[string]bool) map[Key]string {
	names := map[Key]string{}
	claim := func(n need, name string) {
		if names[n.Key] == "" && name != "" && !taken[name] {
			names[n.Key] = name
			taken[name] = true
		}
	}
	holders := map[string]int{}
	for _, n := range needs {
		holders[n.Server]++
	}
	for _, n := range needs {
		if holders[n.Server] == 1 {
			claim(n, n.Server)
		}
	}
	for _, n := range needs {
		claim(n, existing[n.Key].entry.Name)
	}
	for _, n := range needs {
		claim(n, n.Server)
	}
	for _, n := range needs {
		claim(n, n.withFolder())
		for number := 2; names[n.Key] == ""; number++ {
			claim(n, fmt.Sprintf("%s-%d", n.withFolder(), number))
		}
	}
	return names
}

var unfitForToolName = lazy.Pattern(`[^a-zA-Z0-9]+`)

// withFolder keeps the name short, because Cline hashes a tool's name of over 64 characters.
func (n need) withFolder() string {
	const longest = 12
	folder := unfitForToolName().ReplaceAllString(n.folder, "-")
	folder = strings.Trim(folder[:min(len(folder), longest)], "-")
	if folder == "" {
		folder = "project"
	}
	return n.Server + "-" + folder
}

// folderOf returns the name of a repository's folder. One that has no place on record yet is
// getting its first server now, so it is the one around the working folder.
func folderOf(env platform.Env, repository *repo.Repository) string {
	if repository.Root != "" {
		return filepath.Base(repository.Root)
	}
	here, _ := repo.Locate(env)
	return filepath.Base(here.Root)
}

// EntryNames returns, by server, the names under which an editor lists a repository's servers.
func EntryNames(shared *config.Document, repository string) map[string]string {
	names := map[string]string{}
	for key, found := range standInsOf(shared) {
		if key.Repository == repository {
			names[key.Server] = found.entry.Name
		}
	}
	return names
}

// ServersByEntryName returns the server of each stand-in that has another name than its server.
func ServersByEntryName(env platform.Env) map[string]string {
	servers := map[string]string{}
	for key, found := range standInsOf(sharedAsStored(env)) {
		if found.entry.Name != key.Server {
			servers[found.entry.Name] = key.Server
		}
	}
	return servers
}
