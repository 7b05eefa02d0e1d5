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

	mu      sync.Mutex
	results []result
	ballast []byte
	links   []target // to folders; they wait for the round to end, so that which one is followed does not depend on timing
}

func (l Linter) walk(ctx context.Context, paths []string) []result {
	const queued = 256
	w := &walker{Linter: l, ctx: ctx, jobs: make(chan func(), queued)}
	defer close(w.jobs)
	for range runtime.GOMAXPROCS(0) - 1 {
		go func() {
			for job := range w.jobs {
				job()
			}
		}()
	}
	var roots []string
	for _, path := range paths {
		root := target{path: l.Env.Abs(path), shown: filepath.Clean(path)}
		if l.Config.Ignores(root.path) {
			continue
		}
		if info, err := os.Stat(root.path); err == nil && info.IsDir() {
			roots = append(roots, realPath(root.path))
			w.start(func() { w.folder(root) })
		} else {
			w.start(func() { w.namedFile(root) })
		}
	}
	followed := map[string]bool{}
	for w.finish(); len(w.links) > 0; w.finish() {
		links := w.links
		w.links = nil
		slices.SortFunc(links, func(a, b target) int { return cmp.Compare(a.path, b.path) })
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
	const longRun, headroom = 64, 16 << 20
	if len(w.results) == longRun {
		w.ballast = make([]byte, headroom)
	}
}

// namedFile checks a file that was asked for by name: Markdown as a skill, anything else as settings.
func (w *walker) namedFile(t target) {
	name := filepath.Base(t.path)
	t.kind = kindByName(filepath.Dir(t.path), name)
	switch {
	case t.path == w.Config.path:
		return // it was checked as it was loaded
	case t.kind != "":
	case w.SkillsOnly || strings.EqualFold(filepath.Ext(name), ".md") || skills.MayBeMisnamed(t.path):
		t.kind = diag.KindSkill
	default:
		t.kind = diag.KindSettings
	}
	if _, err := os.Lstat(t.path); err != nil {
		t.kind = ""
	}
	w.add(w.checkFile(t))
}

func (w *walker) folder(dir target) {
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		w.add(w.unreadable(dir, err))
		return
	}
	isSkill := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == host.SkillFileName })
	for _, entry := range entries {
		name := entry.Name()
		kind := kindByName(dir.path, name)
		if name == ".git" || name == "node_modules" || w.SkillsOnly && kind != "" && kind != diag.KindSkill {
			continue
		}
		child := target{path: filepath.Join(dir.path, name), shown: filepath.Join(dir.shown, name), kind: kind, inSkill: isSkill || dir.inSkill}
		switch {
		case w.Config.Ignores(child.path):
		case kind != "":
			w.add(w.checkFile(child))
		case entry.IsDir():
			w.start(func() { w.folder(child) })
		case entry.Type() == fs.ModeSymlink:
			w.link(child)
		default:
			w.otherFile(child, !isSkill && skills.MayBeMisnamed(child.path))
		}
	}
}

// otherFile checks a file that no host opens by itself, if it is a misnamed skill or text that a skill can send the model to.
func (w *walker) otherFile(t target, mayBeMisnamed bool) {
	supporting := t.inSkill && skills.IsSupportingText(t.path)
	if !supporting && !mayBeMisnamed {
		return
	}
	switch data, err := w.read(t.path); {
	case err != nil:
	case mayBeMisnamed && skills.IsMisnamed(t.path, data):
		t.kind = diag.KindSkill
		w.add(w.check(t, data))
	case supporting:
		w.add(result{target: t, findings: w.Config.applyRules(skills.LintSupporting(t.path, data, w.Config.Hosts))})
	}
}

// isSkillPlace reports whether hosts look at path, as a skills folder or as a skill in one.
func isSkillPlace(path string) bool {
	return skills.IsScanned(path) || skills.IsScanned(filepath.Dir(path))
}

func (w *walker) link(link target) {
	info, err := os.Stat(link.path)
	switch {
	case err == nil && info.IsDir():
		w.mu.Lock()
		defer w.mu.Unlock()
		w.links = append(w.links, link)
	case err != nil && (isSkillPlace(link.path) || !errors.Is(err, fs.ErrNotExist)):
		w.add(w.unreadable(link, err))
	}
}

// follow enters a linked folder, unless that would loop or repeat. A link gives a skill its name and its place,
// so one that hosts look at is followed even to a folder that is known.
func (w *walker) follow(link target, roots []string, followed map[string]bool) {
	destination := realPath(link.path)
	for dir := filepath.Dir(link.path); ; dir = filepath.Dir(dir) {
		if isWithin(realPath(dir), destination) {
			finding := ruleLinkLoop.Finding(w.Config.hosts().Names(), "this link leads back to a folder that holds it, so it was not followed", "remove the link, or ignore it in "+ConfigFile)
			w.add(result{target: link, findings: w.Config.applyRules([]diag.Finding{finding})})
			return
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	known := followed[destination] || slices.ContainsFunc(roots, func(root string) bool { return isWithin(destination, root) })
	itself := filepath.Join(realPath(filepath.Dir(link.path)), filepath.Base(link.path))
	if !known || isSkillPlace(link.path) && !followed[itself] {
		followed[destination], followed[itself] = true, true
		w.start(func() { w.folder(link) })
	}
}

// isWithin reports whether path is dir or lies below it.
func isWithin(path, dir string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(dir, separator)+separator)
}
