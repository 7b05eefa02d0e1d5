package skillsrc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/proc"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// repository is a bare, temporary repository. Files are read from its objects and never checked
// out, so no filter, hook or line-end setting can act on them.
type repository struct {
	dir      string
	vars     []string
	includes []string // options that bring in the person's settings for the working folder
}

// repositoryVars are set by git for its hooks, and would turn these commands on the person's own repository.
var repositoryVars = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
}

func gitVars(vars []string, canPrompt bool) []string {
	vars = slices.DeleteFunc(slices.Clone(vars), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(repositoryVars, name)
	})
	if !canPrompt {
		vars = append(vars, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	}
	return append(vars, "LC_ALL=C") // two of git's messages are recognised by their words
}

// runGit returns git's output, or its complaint as the error.
func runGit(ctx context.Context, vars []string, stdin string, args ...string) ([]byte, error) {
	command := proc.Command(ctx, "git", args...)
	command.Env = vars
	command.Stdin = strings.NewReader(stdin)
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, errors.New(redact.Text(cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.Error())))
	}
	if errors.Is(err, exec.ErrWaitDelay) { // git itself succeeded
		return out, nil
	}
	return out, err
}

func newRepository(ctx context.Context, dir string, vars []string) (repository, error) {
	_, err := runGit(ctx, vars, "", "init", "--quiet", "--bare", "--template=", dir)
	if err != nil {
		return repository{}, diag.Fail("cannot run git: %w", err).WithHint("install git, and check it with: git --version")
	}
	return repository{dir: dir, vars: vars}, nil
}

// conditionalIncludes returns options for the files that the person's global settings include only in folder,
// by includeIf "gitdir:…". The temporary repository lies elsewhere, and would miss them.
func (r repository) conditionalIncludes(ctx context.Context, folder string) (options []string) {
	origins := func(where ...string) (files []string) {
		out, _ := runGit(ctx, r.vars, "", append(where, "config", "--global", "--includes", "--show-origin", "--null", "--list")...)
		for pair := range slices.Chunk(strings.Split(string(out), "\x00"), 2) {
			if file, ok := strings.CutPrefix(pair[0], "file:"); ok && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
		return files
	}
	here := origins("-C", folder)
	if len(here) < 2 {
		return nil
	}
	anyway := origins("--git-dir=" + r.dir)
	for _, file := range here {
		if !slices.Contains(anyway, file) {
			options = append(options, "-c", "include.path="+file)
		}
	}
	return options
}

func (r repository) git(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	own := []string{"--git-dir=" + r.dir, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	return runGit(ctx, r.vars, stdin, slices.Concat(r.includes, own, args)...)
}

// refs returns the names at url of these kinds: --heads, --tags.
func (r repository) refs(ctx context.Context, url string, kinds ...string) ([]string, error) {
	out, err := r.git(ctx, "", slices.Concat([]string{"ls-remote", "--refs"}, kinds, []string{"--", url})...)
	var names []string
	for line := range strings.Lines(string(out)) {
		if parts := strings.SplitN(strings.TrimSpace(line), "/", 3); len(parts) == 3 {
			names = append(names, parts[2])
		}
	}
	return names, err
}

// ignored returns those files in a folder of the clone at root that it ignores and does not track.
// It borrows the clone's files and index, but not its configuration, which can name commands.
func (r repository) ignored(ctx context.Context, root, folder string, names []string) []string {
	// In a worktree or a submodule, .git is a file that names the folder; a worktree's names the shared one in turn.
	own := followPointer(root, ".git", "gitdir:", filepath.Join(root, ".git"))
	shared := followPointer(own, "commondir", "", own)
	exclude, _ := platform.ReadFile(filepath.Join(shared, "info", "exclude"))
	if named, err := r.git(ctx, "", "config", "--file", filepath.Join(shared, "config"), "--path", "core.excludesFile"); err == nil {
		more, _ := platform.ReadFile(platform.Env{OS: runtime.GOOS, Dir: root}.Abs(strings.TrimSpace(string(named))))
		exclude = slices.Concat(more, []byte("\n"), exclude) // the later pattern wins, as in git
	}
	if os.MkdirAll(filepath.Join(r.dir, "info"), 0o700) == nil {
		_ = os.WriteFile(filepath.Join(r.dir, "info", "exclude"), exclude, 0o600)
	}
	r.vars = append(slices.Clone(r.vars), "GIT_INDEX_FILE="+filepath.Join(own, "index"))
	// Git exits 1 if there are none.
	out, _ := r.git(ctx, strings.Join(names, "\x00"), "--work-tree="+root, "-C", filepath.Join(root, folder),
		"check-ignore", "-z", "--stdin")
	return strings.Split(string(out), "\x00")
}

// followPointer returns the path that a file in dir holds after prefix, or fallback if there is no such file.
func followPointer(dir, name, prefix, fallback string) string {
	data, err := platform.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return fallback
	}
	return platform.Env{OS: runtime.GOOS, Dir: dir}.Abs(strings.TrimSpace(strings.TrimPrefix(string(data), prefix)))
}

var errNoSuchRef = errors.New("no such ref")

// fetch brings ref from url, and returns its commit.
func (r repository) fetch(ctx context.Context, url, ref string) (string, error) {
	if _, err := r.git(ctx, "", "fetch", "--quiet", "--no-tags", "--depth=1", "--", url, ref); err == nil {
		return r.commit(ctx, "FETCH_HEAD")
	} else if !needsHistory(ref, err) {
		return "", err
	}
	if _, err := r.git(ctx, "", "fetch", "--quiet", "--update-shallow", "--", url, "+refs/heads/*:refs/heads/*",
		"+refs/tags/*:refs/tags/*"); err != nil {
		return "", err
	}
	if _, err := r.git(ctx, "", "fetch", "--quiet", "--", url, ref); err == nil {
		ref = "FETCH_HEAD"
	}
	return r.commit(ctx, ref)
}

// needsHistory reports whether a failed shallow fetch is worth a full one: no server takes a
// shortened commit id, some take no id at all, and a plain web server cannot be shallow.
func needsHistory(ref string, err error) bool {
	return isHex(strings.ToLower(ref), len(ref)) || strings.Contains(err.Error(), "shallow")
}

func (r repository) commit(ctx context.Context, ref string) (string, error) {
	out, err := r.git(ctx, "", "rev-parse", "--quiet", "--verify", ref+"^{commit}")
	if err != nil {
		return "", errNoSuchRef
	}
	return string(bytes.TrimSpace(out)), nil
}

// list returns the files of a commit.
func (r repository) list(ctx context.Context, commit string) (map[string]entry, error) {
	out, err := r.git(ctx, "", "ls-tree", "-r", "-l", "-z", "--full-tree", commit)
	modes := map[string]fs.FileMode{"100755": 0o755, "120000": fs.ModeSymlink, "160000": fs.ModeIrregular}
	files := map[string]entry{}
	for record := range strings.SplitSeq(string(out), "\x00") {
		meta, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); len(fields) == 4 {
			size, _ := strconv.ParseInt(fields[3], 10, 64) // "-" for a submodule
			files[name] = entry{mode: cmp.Or(modes[fields[0]], 0o644), size: size, id: fields[2]}
		}
	}
	return files, err
}

// read returns the content of each file, from one git process.
func (r repository) read(ctx context.Context, files []entry) ([][]byte, error) {
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.id + "\n")
	}
	out, err := r.git(ctx, ids.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(files))
	for i, file := range files {
		rest, ok := bytes.CutPrefix(out, fmt.Appendf(nil, "%s blob %d\n", file.id, file.size))
		if !ok || int64(len(rest)) <= file.size {
			return nil, fmt.Errorf("git cannot read the object %s", file.id)
		}
		contents[i] = rest[:file.size:file.size]
		out = rest[file.size+1:]
	}
	return contents, nil
}
