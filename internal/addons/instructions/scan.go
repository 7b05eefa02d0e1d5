package instructions

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Scan returns what the CLI or the extension accepts in these folders, lowest precedence first.
// It takes the items that known has, by path, in place of reading their files again.
func Scan(folders []addons.Folder, known map[string]Item) []Item {
	var items []Item
	for _, folder := range folders {
		if !folder.Hosts.Overlaps(host.UsesSharedRuleLoader) {
			continue
		}
		for _, file := range listFiles(folder) {
			item, isKnown := known[file.Path]
			if !isKnown {
				item = read(file)
			}
			if item.Accepted.Overlaps(host.UsesSharedRuleLoader) {
				items = append(items, item)
			}
		}
	}
	return items
}

func read(file addons.File) Item {
	var err error
	if file.Data, err = platform.ReadFile(file.Path); err != nil {
		return Item{} // Cline skips it too, and lint says why
	}
	return Judge(&file)
}

func listFiles(folder addons.Folder) []addons.File {
	if info, err := os.Stat(folder.Path); err == nil && !info.IsDir() && isSingleFile(folder.Path) {
		return []addons.File{{Place: addons.Place{Folder: folder}, Path: folder.Path}}
	}
	var files []addons.File
	entries, _ := os.ReadDir(folder.Path) // what cannot be read holds nothing for Cline either
	for _, entry := range entries {
		place := addons.Place{Folder: folder, Inner: entry.Name()}
		if !entry.IsDir() && IsJudged(place) {
			path := filepath.Join(folder.Path, entry.Name())
			files = append(files, addons.File{Place: place, Path: path, IsLink: entry.Type() == fs.ModeSymlink})
		}
	}
	if folder.Kind == diag.KindSubagent {
		slices.Reverse(files) // of subagents, the first wins
	}
	return files
}

// Active returns those of a Scan's items that a host gives to the model.
func Active(items []Item, h host.Host) []Item {
	winners := lastByKey(items, h)
	var active []Item
	for _, item := range items {
		if winners[item.key()].Path == item.Path && !item.Disabled {
			active = append(active, item)
		}
	}
	return active
}

func lastByKey(items []Item, h host.Host) map[string]Item {
	last := make(map[string]Item, len(items))
	for _, item := range items {
		if item.Accepted.Has(h) {
			last[item.key()] = item
		}
	}
	return last
}

// Clash says that a host does not load an item, or may not, because another has its name.
type Clash struct {
	Verdicts diag.Verdicts // for the hosts that it concerns
	Finding  diag.Finding
}

// Clashes returns the clashes among a Scan's items, by the path of the item that loses.
func Clashes(env platform.Env, kind diag.Kind, items []Item) map[string]Clash {
	byKey := make(map[string][]Item, len(items))
	for _, item := range items {
		byKey[item.key()] = append(byKey[item.key()], item)
	}
	clashes := map[string]Clash{}
	for _, rivals := range byKey {
		if len(rivals) == 1 {
			continue
		}
		for _, item := range rivals {
			if clash, loses := clashOf(env, kind, item, rivals); loses {
				clashes[item.Path] = clash
			}
		}
	}
	return clashes
}

func clashOf(env platform.Env, kind diag.Kind, item Item, rivals []Item) (Clash, bool) {
	verdicts := diag.Verdicts{}
	var hosts host.Set
	var other Item
	for _, h := range item.Accepted.Intersect(host.UsesSharedRuleLoader) {
		rival, verdict := strongestRival(item, rivals, h)
		if verdict != diag.Yes {
			verdicts[string(h)] = verdict
			hosts = append(hosts, h)
			other = rival
		}
	}
	if hosts == nil || item.Disabled {
		return Clash{}, false
	}
	outcome := "and is loaded in its place by "
	if verdicts[string(hosts[0])] == diag.Unknown {
		outcome = "and only one of the two is loaded by "
	}
	message := fmt.Sprintf("the %s %s is also named %q, %s%s",
		kind, env.Short(other.Path), item.Name, outcome, addons.Who(hosts))
	rule := ruleReplaced
	if isCopy(item, other) {
		rule = addons.AsNote(rule) // the model loses nothing
	}
	finding := rule.Finding(hosts.Names(), message, `give one of them another file name or "name" field`)
	return Clash{Verdicts: verdicts, Finding: finding}, true
}

func isCopy(a, b Item) bool {
	dataA, errA := platform.ReadFile(a.Path)
	dataB, errB := platform.ReadFile(b.Path)
	return errA == nil && errB == nil && bytes.Equal(dataA, dataB)
}

// strongestRival says whether a host loads the item, and which other it may load instead.
func strongestRival(item Item, rivals []Item, h host.Host) (Item, diag.Verdict) {
	winner := lastByKey(rivals, h)[item.key()]
	if host.PicksSameNameByChance.Has(h) && filepath.Dir(winner.Path) == filepath.Dir(item.Path) {
		for _, rival := range rivals {
			isBeside := rival.Path != item.Path && filepath.Dir(rival.Path) == filepath.Dir(item.Path)
			if isBeside && rival.Accepted.Has(h) {
				return rival, diag.Unknown
			}
		}
	}
	return winner, diag.VerdictOf(winner.Path == item.Path)
}
