package release

import (
	"deps.dev/util/semver"

	"clinectl/internal/launcher"
)

// IsNewer reports whether a version comes after another, in the order of their registry.
func IsNewer(registry launcher.Registry, version, than string) bool {
	system := semver.NPM
	if registry == launcher.PyPI {
		system = semver.PyPI
	}
	return system.Compare(version, than) > 0
}

// isNPMRange is false for a tag, such as latest.
func isNPMRange(text string) bool {
	_, err := semver.NPM.ParseConstraint(text)
	return err == nil
}

// newestPython returns the newest of the versions that a specifier such as ">=1.2,<2" allows, or "".
// A pre-release counts only where the specifier names one.
func newestPython(versions []string, specifier string) (string, error) {
	constraint, err := semver.PyPI.ParseConstraint(specifier)
	if err != nil {
		return "", err
	}
	newest := ""
	for _, version := range versions {
		if constraint.Match(version) && (newest == "" || IsNewer(launcher.PyPI, version, newest)) {
			newest = version
		}
	}
	return newest, nil
}
