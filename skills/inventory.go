package skills

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Installed is a SKILL.md in a folder that Cline scans.
type Installed struct {
	*Skill
	Path string
	Dir  platform.SkillDir
	Err  error // why the file cannot be read; Skill is then that of an empty file

	// ShadowedBy holds, for each host that loads another file under this name, that other copy.
	ShadowedBy map[host.Host]*Installed
	// Contested is true when the name is claimed twice in the winning folder. Which copy cli takes
	// then depends on the order in which the file system lists them.
	Contested bool
}

// Inventory is every skill in the folders that Cline scans, lowest precedence first.
type Inventory struct {
	Skills     []*Installed
	Unreadable []*fs.PathError // folders that could not be listed
}

// Scan reads the skills in dirs, which are in the order of platform.Env.SkillDirs.
func Scan(dirs []platform.SkillDir) Inventory { return ScanIn(store.View{}, dirs) }

// Disk is what ScanIn reads from.
type Disk interface {
	Names(dir string) ([]string, error)
	ReadFile(path string) ([]byte, error)
}

// ScanIn is Scan for a disk on which changes are only planned.
func ScanIn(disk Disk, dirs []platform.SkillDir) Inventory {
	var inventory Inventory
	for _, dir := range dirs {
		names, err := disk.Names(dir.Path)
		if err != nil && !isAbsent(err) {
			inventory.Unreadable = append(inventory.Unreadable, &fs.PathError{Op: "read", Path: dir.Path, Err: platform.Cause(err)})
		}
		for _, name := range names {
			path := filepath.Join(dir.Path, name, host.SkillFileName)
			if name == host.SkillFileName && !platform.Exists(path) {
				path = filepath.Dir(path)
			}
			if data, err := disk.ReadFile(path); !isAbsent(err) {
				skill := Parse(filepath.Base(filepath.Dir(path)), data)
				skill.Loads = skill.loadsOn(dir.Installed)
				inventory.Skills = append(inventory.Skills, &Installed{Skill: skill, Path: path, Dir: dir, Err: err})
			}
		}
	}
	for _, h := range host.All {
		inventory.findShadows(h)
	}
	return inventory
}

// Open reads the skill whose folder or SKILL.md has this absolute path, wherever that lies. It returns nil if there is none.
func Open(path string) *Installed {
	if filepath.Base(path) != host.SkillFileName {
		path = filepath.Join(path, host.SkillFileName)
	}
	data, err := platform.ReadFile(path)
	if isAbsent(err) {
		return nil
	}
	folder := filepath.Dir(path)
	dir := platform.SkillDir{Path: filepath.Dir(folder), Scope: platform.ScopeProject, Hosts: host.All, Exists: true}
	return &Installed{Skill: Parse(filepath.Base(folder), data), Path: path, Dir: dir, Err: err}
}

// Distinct counts a skill once that links put in several folders. It stands where it ranks highest, for the hosts of them all.
func (v Inventory) Distinct() Inventory {
	var kept []*Installed
	byName := map[string][]*Installed{}
	for _, skill := range slices.Backward(v.Skills) {
		same := byName[skill.Folder]
		if i := slices.IndexFunc(same, func(other *Installed) bool { return platform.SameFile(other.Path, skill.Path) }); i >= 0 {
			same[i].Dir.Hosts = same[i].Dir.Hosts.Union(skill.Dir.Hosts)
			continue
		}
		kept = append(kept, skill)
		byName[skill.Folder] = append(same, skill)
	}
	slices.Reverse(kept)
	v.Skills = kept
	return v
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// findShadows lets the last copy of each name win. A disabled copy takes part, and a dropped one does not.
func (v Inventory) findShadows(h host.Host) {
	winners := map[string]*Installed{}
	for _, skill := range slices.Backward(v.Skills) {
		if !skill.Candidates().Has(h) {
			continue
		}
		name := skill.NameOn(h)
		if h != host.Legacy {
			name = strings.ToLower(name)
		}
		switch winner, taken := winners[name]; {
		case !taken:
			winners[name] = skill
		case platform.SameFile(winner.Path, skill.Path): // a link to the winner hides nothing
		case h == host.CLI && winner.Dir.Path == skill.Dir.Path:
			winner.Contested = true
			skill.Contested = true
		case skill.ShadowedBy == nil:
			skill.ShadowedBy = map[host.Host]*Installed{h: winner}
		default:
			skill.ShadowedBy[h] = winner
		}
	}
}

// Loose reports whether the file lies directly in a skills folder, without a folder of its own.
func (i *Installed) Loose() bool { return filepath.Dir(i.Path) == i.Dir.Path }

// Root returns what the skill consists of: its folder, or for a loose skill the file.
func (i *Installed) Root() string {
	if i.Loose() {
		return i.Path
	}
	return filepath.Dir(i.Path)
}

// SupportingFiles returns the other files in the skill's folder, as far as they can be listed.
func (i *Installed) SupportingFiles() []string {
	files := []string{}
	_ = fs.WalkDir(os.DirFS(i.Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == host.SkillFileName:
		case !entry.IsDir():
			files = append(files, name)
		case entry.Name() == ".git" || entry.Name() == "node_modules":
			return fs.SkipDir
		}
		return nil
	})
	return files
}

// Readers returns the hosts that look at this file.
func (i *Installed) Readers() host.Set {
	if i.Loose() {
		return i.Dir.Hosts.Intersect(host.SDK)
	}
	return i.Dir.Hosts
}

// Candidates returns the hosts that load this file unless another copy shadows it.
func (i *Installed) Candidates() host.Set { return i.Readers().Intersect(i.Loads) }

// IsOffered reports whether some host that heeds the skill's switch tells the model of this copy.
func (i *Installed) IsOffered() bool {
	return !i.Disabled && slices.ContainsFunc(i.Candidates().Intersect(host.HeedsSkillSwitch), func(h host.Host) bool {
		return i.ShadowedBy[h] == nil
	})
}

// Verdicts says whether each host ends up with this copy. A disabled skill counts as loaded.
func (i *Installed) Verdicts() diag.Verdicts {
	winning := host.Where(func(h host.Host) bool { return i.Candidates().Has(h) && i.ShadowedBy[h] == nil })
	verdicts := diag.NewVerdicts(host.All.Names(), winning.Names())
	if i.Contested {
		verdicts[string(host.CLI)] = diag.Unknown
	}
	return verdicts
}

// Shadow is a copy that wins over another on some hosts.
type Shadow struct {
	Path  string   `json:"path"`
	Hosts host.Set `json:"hosts"`
}

// Shadows returns the copies that win over this one.
func (i *Installed) Shadows() []Shadow {
	shadows := []Shadow{}
	for _, h := range host.All {
		winner := i.ShadowedBy[h]
		if winner != nil && !slices.ContainsFunc(shadows, func(s Shadow) bool { return s.Path == winner.Path }) {
			shadows = append(shadows, Shadow{winner.Path, host.Where(func(h host.Host) bool { return i.ShadowedBy[h] == winner })})
		}
	}
	return shadows
}

// HiddenBy returns the paths of the copies that a skill shadows.
func (v Inventory) HiddenBy(winner *Installed) []string {
	paths := []string{}
	for _, skill := range v.Skills {
		if slices.ContainsFunc(host.All, func(h host.Host) bool { return skill.ShadowedBy[h] == winner }) {
			paths = append(paths, skill.Path)
		}
	}
	return paths
}

// Names returns the skills' names, sorted and without repeats.
func (v Inventory) Names() []string {
	names := make([]string, len(v.Skills))
	for i, skill := range v.Skills {
		names[i] = skill.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Named returns the copies that go by a name, in any letter case, or else those whose folder has it.
// The copy that Cline prefers comes first.
func (v Inventory) Named(name string) []*Installed {
	copies := v.where(func(skill *Installed) bool { return strings.EqualFold(skill.Name, strings.TrimSpace(name)) })
	if len(copies) == 0 {
		copies = v.where(func(skill *Installed) bool { return strings.EqualFold(skill.Folder, name) })
	}
	slices.SortStableFunc(copies, func(a, b *Installed) int { return min(len(b.Candidates()), 1) - min(len(a.Candidates()), 1) })
	return copies
}

// At returns the skill whose folder or SKILL.md has this absolute path, or nil.
func (v Inventory) At(path string) *Installed {
	found := v.where(func(skill *Installed) bool {
		return filepath.Base(path) == filepath.Base(skill.Root()) && platform.SameFile(filepath.Dir(path), skill.Dir.Path) ||
			path == skill.Path
	})
	if len(found) == 0 {
		return nil
	}
	return found[0]
}

// Aliases returns the other skill folders that are the same folder as the skill's, through links.
func (v Inventory) Aliases(of *Installed) []*Installed {
	return v.where(func(skill *Installed) bool {
		return !platform.SameFile(skill.Dir.Path, of.Dir.Path) && platform.SameFile(skill.Root(), of.Root())
	})
}

// In returns the part of the inventory that has this scope.
func (v Inventory) In(scope platform.Scope) Inventory {
	v.Skills = slices.DeleteFunc(slices.Clone(v.Skills), func(skill *Installed) bool { return skill.Dir.Scope != scope })
	return v
}

// where returns the matching skills, highest precedence first.
func (v Inventory) where(match func(*Installed) bool) []*Installed {
	var found []*Installed
	for _, skill := range slices.Backward(v.Skills) {
		if match(skill) {
			found = append(found, skill)
		}
	}
	return found
}
