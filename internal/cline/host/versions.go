package host

import "time"

// Versions holds the hosts that are installed on a machine, each with its oldest version there.
// The version is "" if no file gives it.
// A host that is absent or of unknown version is judged as the version that these facts were checked against.
type Versions map[Host]string

// Add notes one more installation of h.
func (v Versions) Add(h Host, version string) {
	oldest := v[h]
	isOlder := version != "" && CompareVersions(version, oldest) < 0
	if oldest == "" || isOlder {
		v[h] = version
	}
}

// Absent returns the hosts that are not installed. If no host was found at all, the person may
// be using any of them, so none counts as absent.
func (v Versions) Absent() Set {
	return Where(func(h Host) bool {
		_, installed := v[h]
		return len(v) > 0 && !installed
	})
}

// Feature is a capability that older versions lack: the first version of each host that has it.
// It says nothing of a host that it does not name.
type Feature map[Host]string

// The features, as the tagged sources and the published builds show them.
var (
	// Before it, legacy has no skills at all.
	LoadsSkills = Feature{Legacy: "3.48.0"}
	// Before it, .agents/skills is not scanned, in the project or at home.
	ScansAgentsFolder = Feature{Legacy: "3.61.0"}
	// Before it, a project's .claude/skills is not scanned. The source of 3.0.56 and the build of 3.0.57 lack it.
	ScansClaudeFolder = Feature{CLI: "3.0.58"}
	// Before it, legacy drops a skill that starts with a byte order mark.
	LoadsSkillWithBOM = Feature{Legacy: "4.0.9"}
	// Before it, ${env:NAME} stays as it is written.
	ExpandsEnvReferences = Feature{Legacy: "3.43.0"}
	// Before it, a stdio server gets fixed limits whatever its entry's timeout says.
	HeedsStdioTimeout = Feature{CLI: "3.0.48"}
	// Before it, the extension asks before it runs a tool that is not in autoApprove.
	IgnoresApprovalList = Feature{Extension: "4.1.15"}
)

// Lacking returns the hosts that are installed in a version from before a feature.
func (v Versions) Lacking(feature Feature) Set {
	return Where(func(h Host) bool { return feature[h] != "" && v.before(h, feature[h]) })
}

func (v Versions) before(h Host, version string) bool {
	return v[h] != "" && CompareVersions(v[h], version) < 0
}

// Name returns a host with its installed version, for a sentence: "cli 3.0.33".
func (v Versions) Name(h Host) string {
	if v[h] == "" {
		return string(h)
	}
	return string(h) + " " + v[h]
}

// StdioStartLimit is StartLimit for a stdio server on the installed version of h.
func (v Versions) StdioStartLimit(h Host, timeout float64) time.Duration {
	usesTimeout := timeout != 0 && !v.Lacking(HeedsStdioTimeout).Has(h)
	if h != CLI || usesTimeout {
		return StartLimit(h, timeout)
	}
	switch {
	case v.before(h, "3.0.52"):
		return 1500 * time.Millisecond
	case v.before(h, "3.0.76"): // 3.0.65 still has this limit, and the builds between the two were not seen
		return 3 * time.Second
	}
	return StartLimit(h, timeout)
}

// StdioListLimit is ListLimit for a stdio server on the installed version of h.
func (v Versions) StdioListLimit(h Host, timeout float64) time.Duration {
	if v.Lacking(HeedsStdioTimeout).Has(h) {
		return 5 * time.Second
	}
	return ListLimit(h, timeout)
}

// Scanning returns the hosts that scan a skill folder in their installed versions.
func (v Versions) Scanning(folder SkillFolder) Set {
	hosts := folder.Hosts.Without(v.Lacking(LoadsSkills))
	switch folder.Path {
	case ".agents/skills":
		return hosts.Without(v.Lacking(ScansAgentsFolder))
	case ".claude/skills":
		return hosts.Without(v.Lacking(ScansClaudeFolder))
	}
	return hosts
}
