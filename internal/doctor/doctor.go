// Package doctor examines this machine and this project for all that Cline will trip over, and plans
// the fixes. It writes nothing, and starts nothing unless it is asked to verify.
package doctor

import (
	"cmp"
	"context"
	"os"
	"slices"

	"clinectl/internal/cline/detect"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/secrets"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

// Doctor says what to examine.
type Doctor struct {
	Env       platform.Env
	Store     store.Store
	Secrets   secrets.Store
	Config    lint.Config
	ConfigErr error                   // why Config could not be read, which is one more finding
	Only      []platform.SettingsFile // examine these files and their servers alone; nil for the whole machine
	Verify    bool                    // start or dial the live servers too
	// SecretUsers gives the servers by the secrets that they refer to. It may be nil.
	SecretUsers func() map[string][]string

	leaveAlone []string                    // the servers whose own entries get no fix
	lastSeen   map[string][]store.Sighting // by live file
}

// Report is what an examination found. It holds no credential.
type Report struct {
	diag.Report
	Installed []detect.Installation `json:"installed"`
	Settings  []Settings            `json:"settings"`
	Servers   []probe.Result        `json:"servers"`  // those that were verified
	Skipped   []string              `json:"skipped"`  // what was not checked, and why
	LoggedIn  []string              `json:"loggedIn"` // the servers that have an OAuth login
}

// Examine checks everything. It fails only if ctx ends: a file that cannot be read is a finding.
func (d Doctor) Examine(ctx context.Context) (Report, error) {
	d.lastSeen = d.Store.LastSeen()
	x := d.examine(ctx, &ChosenFixes{}, nil)
	if d.Verify {
		x = d.examine(ctx, &ChosenFixes{}, x.verify())
	}
	groupByFile(x.report.Findings)
	return x.report, ctx.Err()
}

// groupByFile puts each file's findings together and in its order, and keeps the order of the files.
func groupByFile(findings []diag.Finding) {
	first := map[string]int{}
	for i, f := range slices.Backward(findings) {
		first[f.Path] = i
	}
	slices.SortStableFunc(findings, func(a, b diag.Finding) int {
		return cmp.Or(first[a.Path]-first[b.Path], a.Line-b.Line, a.Column-b.Column)
	})
}

// exam is one examination, of the machine as the fixes in plan would leave it.
type exam struct {
	Doctor
	ctx   context.Context
	plan  *ChosenFixes
	hosts host.Set // those that count

	installed  []detect.Installation
	records    project.Records
	repository *repo.Repository // around the working folder; nil if there is none, or it cannot be read
	files      []*settingsFile
	verified   map[string]probe.Result // by server
	unexpanded []diag.Finding
	programs   map[[3]string]program
	newSecrets *secrets.Batch
	secretsIn  map[string]*secrets.Batch // by state folder

	report  Report
	fixes   []*Fix
	offered map[*Fix]bool
}

func (d Doctor) examine(ctx context.Context, plan *ChosenFixes, verified []probe.Result) *exam {
	x := &exam{
		Doctor: d, ctx: ctx, plan: plan, hosts: d.Config.CountedHosts(),
		verified: map[string]probe.Result{}, programs: map[[3]string]program{}, offered: map[*Fix]bool{},
		secretsIn: map[string]*secrets.Batch{},
	}
	inventory := make(chan skills.Inventory, 1) // the slowest part, so it runs beside the rest
	if d.Only == nil {
		go func() { inventory <- skills.Scan(d.Env.SkillDirs()) }()
	}
	for _, result := range verified {
		x.verified[result.Name] = result
	}
	x.installed = detect.Installed(d.Env)
	x.report = Report{
		Report:    diag.Report{Files: []diag.File{}, Findings: []diag.Finding{}},
		Installed: x.installed, Settings: []Settings{}, Servers: diag.List(verified), Skipped: []string{}, LoggedIn: []string{},
	}
	x.ownFile(d.Config.Path(), d.ConfigErr)
	_, err := servers.ReadChoices(d.Env)
	x.ownFile("", err)
	x.records = project.ReadRecords(d.Env)
	x.repository, _ = repo.Open(d.Env) // checkScopes reports a damaged record
	for _, file := range x.settingsFiles(x.installed) {
		if file.Target != live.ScopeTarget || x.repository != nil {
			x.checkSettings(file)
		}
	}
	x.hideOthers()
	x.checkServers()
	if d.Only == nil {
		x.checkFilesAgree()
		x.checkOverride()
		x.checkStranded()
		x.checkPrivate(d.Secrets.Path(), x.secretFileHoldsValues)
		x.checkProject()
		x.checkScopes()
		x.checkDailyUse()
		x.checkSkills(<-inventory)
		x.checkStrays()
		x.checkHome()
		x.checkVersions()
	}
	return x
}

// settingsFiles returns the live files, and the one that an installed legacy extension has yet to create.
func (d Doctor) settingsFiles(installed []detect.Installation) []platform.SettingsFile {
	if d.Only != nil {
		return d.Only
	}
	files, _ := live.Select(d.Env, "", "") // checkScopes reports a repository that cannot be recognised
	return append(files, detect.AwaitedFiles(d.Env, installed)...)
}

func (x *exam) read(path string) ([]byte, error) {
	if data, planned := x.plan.content[path]; planned {
		return data, nil
	}
	if x.isRecord(path) {
		return x.repository.View(), nil
	}
	return x.linter().Read(path)
}

func (x *exam) secretFileHoldsValues() bool {
	list, err := x.Secrets.List()
	return err != nil || slices.ContainsFunc(list, func(info secrets.Info) bool { return info.Backend == secrets.File })
}

// place is where a finding points.
type place struct {
	path         string
	line, column int
	server       string
}

func (p place) locate(f diag.Finding) diag.Finding {
	f.Path = p.path
	f.Line = p.line
	f.Column = p.column
	f.Server = p.server
	return f
}

func (x *exam) add(rule diag.Rule, hosts host.Set, at place, message, hint string) {
	x.offer(nil, rule, hosts, at, message, hint)
}

func (x *exam) offer(fix *Fix, rule diag.Rule, hosts host.Set, at place, message, hint string) {
	x.keep(at.locate(rule.Finding(hosts.Names(), message, hint)), fix)
}

// keep reports a finding and offers its fix, which may be nil, unless the project has switched the finding off.
func (x *exam) keep(f diag.Finding, fix *Fix) {
	f.Fix = nil
	f.Fixable = fix != nil
	kept := x.Config.Filter([]diag.Finding{f})
	x.report.Findings = append(x.report.Findings, kept...)
	if len(kept) == 0 || fix == nil {
		return
	}
	if kept[0].Severity == diag.SeverityError {
		fix.Errors = append(fix.Errors, kept[0].Message)
	}
	if !x.offered[fix] {
		x.offered[fix] = true
		x.fixes = append(x.fixes, fix)
	}
}

func (x *exam) skip(what string) { x.report.Skipped = append(x.report.Skipped, what) }

// ownFile reports an error, if there is one, in reading a file of clinectl's.
func (x *exam) ownFile(path string, err error) {
	if err != nil && x.ctx.Err() == nil {
		x.add(ruleOwnFile, nil, place{path: path}, err.Error(), diag.HintOf(err))
	}
}

func (x *exam) unreadable(path string, kind diag.Kind, err error) {
	report := x.linter().Unreadable(lint.Input{Path: path, Kind: kind}, err)
	x.report.Files, x.report.Findings = append(x.report.Files, report.Files...), append(x.report.Findings, report.Findings...)
}

func (x *exam) linter() lint.Linter {
	return lint.Linter{Env: x.Env, Config: x.Config, UsesVariables: true}
}

// Watched returns the files and folders whose change can change the report.
func (d Doctor) Watched() (files, trees []string) {
	settings := d.Only
	if settings == nil {
		settings = d.Env.SettingsFiles()
		for _, file := range d.unreadFiles() {
			files = append(files, file.path)
		}
		for _, dir := range d.Env.SkillDirs() {
			trees = append(trees, dir.Path)
		}
		if root, ok := d.Env.ProjectRoot(); ok {
			files = append(files, d.Env.Join(root, project.FileName), d.Config.Path())
		}
	}
	for _, file := range settings {
		files = append(files, file.Path)
		// Every writer takes the lock for a moment; only the going of a stale one is news.
		if _, err := os.Lstat(file.Path + host.LockSuffix); err == nil {
			files = append(files, file.Path+host.LockSuffix)
		}
	}
	return append(files, d.Secrets.Path()), trees
}
