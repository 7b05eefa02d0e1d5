package lint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/skills"
)

// walker reads folders and checks the files in them as it goes.
type walker struct {
	Linter
	ctx     context.Context
	jobs    chan func()
	pending sync.WaitGroup
	given   map[string]bool // the paths that the walk starts from, which it need not reach again

	mu      sync.Mutex
	results []result
	ballast []byte
	links   []Input // to folders; they wait for the round to end, so that which one is followed does not depend on timing
}

func (l Linter) walk(ctx context.Context, paths []string) []result {
	const queued = 256
	w := &walker{Linter: l, ctx: ctx, jobs: make(chan func(), queued), given: map[string]bool{}}
	defer close(w.jobs)
	for range runtime.GOMAXPROCS(0) - 1 {
		go func() {
			for job := range w.jobs {
				job()
			}
		}()
	}
	for _, path := range paths {
		w.given[l.Env.Abs(path)] = true
	}
	var roots []string
	for _, path := range paths {
		root := Input{Path: l.Env.Abs(path), shown: filepath.Clean(path)}
		if l.Config.Ignores(root.Path) {
			continue
		}
		if isFolder(root.Path) {
			roots = append(roots, realPath(root.Path))
			w.start(func() { w.folder(root) })
		} else {
			w.start(func() { w.add(w.checkNamed(root)) })
		}
	}
	followed := map[string]bool{}
	for w.finish(); len(w.links) > 0; w.finish() {
		links := w.links
		w.links = nil
		slices.SortFunc(links, func(a, b Input) int { return cmp.Compare(a.Path, b.Path) })
		for _, link := range links {
			w.follow(link, roots, followed)
		}
	}
	return w.results
}

// start queues a job, or runs it here if the queue is full.
func (w *walker) start(job func()) {
	if w.ctx.Err() != nil {
		return
	}
	w.pending.Add(1)
	counted := func() {
		defer w.pending.Done()
		job()
	}
	select {
	case w.jobs <- counted:
	default:
		counted()
	}
}

// finish works on the queue until every job has ended.
func (w *walker) finish() {
	idle := make(chan struct{})
	go func() {
		w.pending.Wait()
		close(idle)
	}()
	for {
		select {
		case job := <-w.jobs:
			job()
		case <-idle:
			return
		}
	}
}

func (w *walker) add(r result) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.results = append(w.results, r)
	// Each file is garbage at once, so a long run would collect every few dozen files. Memory that is never
	// touched spaces the collections out by a fixed amount, where a higher GOGC would multiply the peak.
	const longRun = 64
	const headroom = 16 << 20
	if len(w.results) == longRun {
		w.ballast = make([]byte, headroom)
	}
}

func (w *walker) folder(dir Input) {
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		w.add(w.unreadable(dir, err))
		return
	}
	isSkillFile := func(entry fs.DirEntry) bool { return entry.Name() == host.SkillFileName }
	isSkill := slices.ContainsFunc(entries, isSkillFile)
	for _, entry := range entries {
		child := Input{
			Path:    filepath.Join(dir.Path, entry.Name()),
			shown:   filepath.Join(dir.shown, entry.Name()),
			isLink:  entry.Type() == fs.ModeSymlink,
			inSkill: dir.inSkill || isSkill && !isSkillFile(entry),
		}
		if !w.passesOver(child) {
			w.visit(child, entry, isSkill)
		}
	}
}

func (w *walker) passesOver(child Input) bool {
	name := filepath.Base(child.Path)
	if name == ".git" || name == "node_modules" || w.given[child.Path] || w.Config.Ignores(child.Path) {
		return true
	}
	if !w.OwnOnly || child.inSkill || !isThirdParty(child.Path) {
		return false
	}
	return !skills.IsScanned(filepath.Dir(child.Path))
}

func (w *walker) visit(child Input, entry fs.DirEntry, besideSkill bool) {
	child.Kind = kindByName(child.Path)
	leadsToFolder := entry.IsDir() || child.isLink && isFolder(child.Path)
	if child.Kind == "" && !w.SkillsOnly && !leadsToFolder {
		child.Kind = w.addonKind(child)
	}
	switch {
	case child.Kind != "" && !w.covers(child.Kind):
	case child.Kind == diag.KindRule: // one folder can hold them all, so they are shared out singly
		w.start(func() { w.add(w.readAndCheck(child)) })
	case child.Kind != "":
		w.add(w.readAndCheck(child))
	case entry.IsDir():
		w.start(func() { w.folder(child) })
	case child.isLink:
		w.link(child)
	default:
		w.otherFile(child, !besideSkill && skills.MayBeMisnamed(child.Path))
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// otherFile checks a file that no host opens by itself, if it is a misnamed skill or text that a skill can send the model to.
func (w *walker) otherFile(file Input, mayBeMisnamed bool) {
	supporting := file.inSkill && skills.IsSupportingText(file.Path)
	if !supporting && !mayBeMisnamed {
		return
	}
	var err error
	file.Data, err = w.Read(file.Path)
	switch {
	case err != nil:
	case mayBeMisnamed && skills.IsMisnamed(file.Path, file.Data):
		file.Kind = diag.KindSkill
		w.add(w.check(file))
	case supporting:
		w.add(w.checkSupporting(file))
	}
}

// isSkillPlace reports whether hosts look at path, as a skills folder or as a skill in one.
func isSkillPlace(path string) bool {
	return skills.IsScanned(path) || skills.IsScanned(filepath.Dir(path))
}

func (w *walker) link(link Input) {
	info, err := os.Stat(link.Path)
	switch {
	case err == nil && info.IsDir():
		w.mu.Lock()
		defer w.mu.Unlock()
		w.links = append(w.links, link)
	case err != nil && (isSkillPlace(link.Path) || !errors.Is(err, fs.ErrNotExist)):
		w.add(w.unreadable(link, err))
	}
}

// follow enters a linked folder, unless that would loop or repeat. A link gives a skill its name and its place,
// so one that hosts look at is followed even to a folder that is known, unless hosts find that under the same name.
func (w *walker) follow(link Input, roots []string, followed map[string]bool) {
	destination := realPath(link.Path)
	for dir := filepath.Dir(link.Path); ; dir = filepath.Dir(dir) {
		if isWithin(realPath(dir), destination) {
			finding := ruleLinkLoop.Finding(host.All.Names(),
				"this link leads back to a folder that holds it, so it was not followed",
				"remove the link, or ignore it in "+ConfigFile)
			w.add(w.result(link, diag.File{}, finding))
			return
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	holdsDestination := func(root string) bool { return isWithin(destination, root) }
	known := followed[destination] || slices.ContainsFunc(roots, holdsDestination)
	itself := filepath.Join(realPath(filepath.Dir(link.Path)), filepath.Base(link.Path))
	hasSameName := filepath.Base(destination) == filepath.Base(link.Path)
	isAlias := hasSameName && skills.IsScanned(filepath.Dir(destination))
	place, isAddon := w.places.Locate(link.Path)
	givesPlace := isSkillPlace(link.Path) && !isAlias || isAddon && isLinkedByCline(place)
	if !known || givesPlace && !followed[itself] {
		followed[destination] = true
		followed[itself] = true
		w.start(func() { w.folder(link) })
	}
}

// isLinkedByCline is true of the folders that Cline reads through a link: its own, and a plugin's.
func isLinkedByCline(place addons.Place) bool {
	return place.Inner == "" || place.Kind == diag.KindPlugin
}

// isWithin reports whether path is dir or lies below it.
func isWithin(path, dir string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(dir, separator)+separator)
}
