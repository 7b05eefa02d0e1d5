package host

import (
	"slices"
	"strconv"
	"strings"
)

// How a person forces one of the two bundles that the extension holds since 4.1.
const (
	BundleVariable = "CLINE_BUNDLE_OVERRIDE"
	BundleSetting  = "cline.rollout.bundleOverride"
)

// OfExtension returns the hosts that a version of the extension may run as. Since 4.1 a remote
// flag picks a bundle at each reload. An override beats that flag, and the first valid one counts.
func OfExtension(version string, overrides ...string) Set {
	switch {
	case CompareVersions(version, "4.0.0") == 0:
		return Set{Extension}
	case CompareVersions(version, "4.1.0") < 0:
		return Set{Legacy}
	}
	for _, bundle := range overrides {
		switch bundle {
		case "next":
			return Set{Extension}
		case "legacy":
			return Set{Legacy}
		}
	}
	return Editors
}

// CompareVersions orders versions such as 4.1.13 by their numbers. It ignores a suffix such as -beta.
func CompareVersions(a, b string) int { return slices.Compare(versionNumbers(a), versionNumbers(b)) }

func versionNumbers(version string) []int {
	release, _, _ := strings.Cut(version, "-")
	var numbers []int
	for part := range strings.SplitSeq(release, ".") {
		number, _ := strconv.Atoi(part) // a part that is not a number counts as 0
		numbers = append(numbers, number)
	}
	return numbers
}

// UnreadSettings are files in the home folder that look like settings, but that no host reads.
// Cline's docs or older versions name some of them, and the others are easy mistakes.
var UnreadSettings = []string{
	".cline/mcp.json",
	".cline/" + SettingsFileName,
	".cline/data/" + SettingsFileName,
	".cline/settings/" + SettingsFileName,
	".cline/data/settings/mcp.json",
	"Documents/Cline/MCP/" + SettingsFileName,
}

// UnreadProjectSettings are files in a project that look like settings, but that no host reads.
// No host reads .cline/mcp.json either, but it is not listed, because clinectl makes it work.
var UnreadProjectSettings = []string{
	SettingsFileName,
	".cline/" + SettingsFileName,
	".vscode/" + SettingsFileName,
	".clinerules/mcp.json",
}

// UnreadSkillFolders are folders in the home folder where people put skills, and no host looks.
var UnreadSkillFolders = []string{".claude/skills", ".clinerules/skills", "Documents/Cline/Skills"}
