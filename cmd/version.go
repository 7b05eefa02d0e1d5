package cmd

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"clinectl/internal/cline/host"
)

// release is set by the linker in a packaged build.
var release string

// buildVersion names this build: the release, or else the commit that Go recorded.
func buildVersion() string {
	info, ok := debug.ReadBuildInfo()
	hasModuleVersion := ok && info.Main.Version != "" && info.Main.Version != "(devel)"
	if release == "" && hasModuleVersion {
		return info.Main.Version
	}
	return cmp.Or(release, "dev")
}

func version() string {
	return fmt.Sprintf("clinectl %s\nchecked against Cline CLI %s (@cline/core %s), extension %s and legacy extension %s",
		buildVersion(), host.CLIVersion, host.CoreVersion, host.ExtensionVersion, host.LegacyVersion)
}
