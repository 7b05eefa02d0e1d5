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
// flag picks one at each reload, unless the first override that names a bundle does.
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

// CompareVersions orders versions such as 4.1.13 by their numbers, whatever follows a hyphen.
func CompareVersions(a, b string) int { return slices.Compare(versionNumbers(a), versionNumbers(b)) }

func versionNumbers(version string) []int {
	release, _, _ := strings.Cut(version, "-")
	var numbers []int
	for part := range strings.SplitSeq(release, ".") {
		number, _ := strconv.Atoi(part) // what is no number counts as 0
		numbers = append(numbers, number)
	}
	return numbers
}

// UnreadSettings are files in the home folder that Cline's docs or older versions name, or that are a near miss.
var UnreadSettings = []string{
	".cline/mcp.json", ".cline/" + SettingsFileName, ".cline/data/" + SettingsFileName, ".cline/settings/" + SettingsFileName,
	".cline/data/settings/mcp.json", "Documents/Cline/MCP/" + SettingsFileName,
}

// UnreadProjectSettings are such files in a project. Its .cline/mcp.json is unread too, but mcp sync makes that work.
var UnreadProjectSettings = []string{SettingsFileName, ".cline/" + SettingsFileName, ".vscode/" + SettingsFileName, ".clinerules/mcp.json"}

// UnreadSkillFolders are folders in the home folder where people put skills, and no host looks.
var UnreadSkillFolders = []string{".claude/skills", ".clinerules/skills", "Documents/Cline/Skills"}
