package doctor

import (
	"fmt"
	"slices"

	"clinectl/internal/cline/detect"
	"clinectl/internal/cline/host"
	"clinectl/platform"
)

func (x *exam) checkVersions() {
	for _, installed := range x.installed {
		if checked := installed.CheckedVersion(); host.CompareVersions(installed.Version, checked) > 0 {
			x.add(ruleNewerCline, installed.Hosts, place{path: installed.Path},
				fmt.Sprintf("Cline %s is newer than %s, which this clinectl was checked against, so a verdict may be out of date",
					installed.Version, checked),
				"upgrade clinectl if Cline behaves otherwise than it says")
		}
	}
}

// checkOverride reports the hosts that a variable leaves behind.
func (x *exam) checkOverride() {
	files := x.Env.SettingsFiles()
	moved := files[0]
	if moved.Override == "" {
		return
	}
	variable := moved.Override
	target := x.Env.Short(moved.Path)
	hint := fmt.Sprintf("unset %s, or keep both files in step with --file", variable)
	for _, file := range files[1:] {
		switch {
		case platform.SameFile(file.Path, moved.Path):
		case file.Hosts.Overlaps(host.ReadsNamedFolder) && (file.Exists || len(x.installed) == 0 || x.isRead(file)):
			message := fmt.Sprintf("%s sends the CLI to %s, but the extension takes only its folder and reads this file", variable, target)
			x.add(ruleOverride, file.Hosts, place{path: file.Path}, message, "name the file "+host.SettingsFileName+", in the variable too")
		case file.Hosts.Overlaps(host.ReadsEditorFile) && (file.Exists || x.isRead(file)):
			message := fmt.Sprintf("the legacy extension in %s ignores %s and reads this file, not %s", file.Target, variable, target)
			x.add(ruleOverride, file.Hosts, place{path: file.Path}, message, hint)
		}
	}
	usual := x.Env.DefaultSharedFile()
	if !platform.SameFile(usual, moved.Path) && slices.ContainsFunc(x.installed, func(i detect.Installation) bool {
		return i.Hosts.Overlaps(host.ReadsNamedFolder)
	}) {
		x.add(ruleOverride, host.ReadsNamedFolder, place{path: usual},
			fmt.Sprintf("an editor that is started without %s reads this file, not %s", variable, target), hint)
	}
}

// isRead reports whether an installed Cline may read a file.
func (x *exam) isRead(file platform.SettingsFile) bool {
	return slices.ContainsFunc(x.installed, func(i detect.Installation) bool { return i.MayRead(file) })
}

// checkHome reports the host that, on Windows, takes HOME for the home folder where clinectl takes USERPROFILE.
func (x *exam) checkHome() {
	home := x.Env.Get("HOME")
	hasOtherHome := x.Env.OS == "windows" && home != "" && !platform.SameFile(home, x.Env.Home())
	if !hasOtherHome || x.Env.SettingsFiles()[0].Override != "" {
		return
	}
	x.add(ruleOverride, host.PrefersHomeVariable, place{},
		fmt.Sprintf("HOME is %s and USERPROFILE is %s, so a Cline that has both may keep its settings under the first", home, x.Env.Home()),
		"set CLINE_DIR to the .cline folder that you mean, for your whole account")
}
