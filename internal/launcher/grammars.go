package launcher

import "sync"

var grammars = sync.OnceValue(func() []grammar {
	npmExec := npx()
	bunX := bunx()
	pnpmDlx := pnpx()
	uvToolRun := uvx()
	npmExec.programs = []string{"npm"}
	npmExec.verbs = []string{"exec", "x"}
	npmExec.interspersed = true
	npmExec.short["-p"] = "--parseable"
	bunX.programs = []string{"bun"}
	bunX.verbs = []string{"x"}
	pnpmDlx.programs = []string{"pnpm", "yarn"}
	pnpmDlx.verbs = []string{"dlx"}
	uvToolRun.programs = []string{"uv"}
	uvToolRun.verbs = []string{"tool run"}
	containerExec := containerEngine()
	containerExec.verbs = []string{"exec", "container exec"}
	containerExec.registry = ""
	return []grammar{npx(), npmExec, bunx(), bunX, pnpx(), pnpmDlx, uvx(), uvToolRun, pipx(), containerEngine(), containerExec, dnx()}
})

func npx() grammar {
	return grammar{
		programs: []string{"npx"}, registry: NPM,
		short: map[string]string{
			"-y": "--yes", "-p": "--package", "-c": "--call", "-q": "--quiet", "-s": "--silent", "-f": "--force", "-C": "--prefix",
			"-w": "--workspace", "--reg": "--registry", "--no-install": "--no",
		},
		switches: `--yes --no --quiet --silent --verbose --force --offline --prefer-offline --prefer-online --ignore-scripts
			--legacy-peer-deps --no-audit --no-fund --no-progress --no-update-notifier --no-color`,
		valued:  "--loglevel --before --min-release-age --fetch-retries --fetch-timeout --omit --include",
		selects: "--package", sources: "--registry",
		redirects: `--call --shell --script-shell --node-options --userconfig --globalconfig --prefix --workspace --cache --tag
			--proxy --https-proxy --cafile`,
	}
}

func bunx() grammar {
	return grammar{
		programs: []string{"bunx"}, registry: NPM,
		short:    map[string]string{"-y": "--yes", "-p": "--package", "-b": "--bun", "--no-install": "--no"},
		switches: "--yes --no --bun --silent --verbose", selects: "--package", sources: "--registry",
	}
}

func pnpx() grammar {
	return grammar{
		programs: []string{"pnpx"}, registry: NPM,
		short:    map[string]string{"-y": "--yes", "-p": "--package", "-s": "--silent", "-q": "--quiet", "-C": "--dir"},
		switches: "--yes --silent --quiet", valued: "--reporter --loglevel --allow-build",
		selects: "--package", sources: "--registry --config.registry", redirects: "--dir",
	}
}

func uvx() grammar {
	return grammar{
		programs: []string{"uvx"}, registry: PyPI, clusters: true, separator: "@",
		short: map[string]string{
			"-w": "--with", "-c": "--constraints", "-b": "--build-constraints", "-i": "--index-url",
			"-f": "--find-links", "-U": "--upgrade",
			"-P": "--upgrade-package", "-C": "--config-setting", "-n": "--no-cache", "-p": "--python", "-q": "--quiet", "-v": "--verbose",
		},
		switches: `--isolated --no-env-file --lfs --no-index --upgrade --no-sources --reinstall --compile-bytecode --no-build-isolation
			--no-build --no-binary --no-cache --refresh --managed-python --no-managed-python --no-python-downloads --quiet --verbose
			--system-certs --native-tls --offline --no-progress --no-config`,
		valued: `--python --python-platform --python-preference --torch-backend --index-strategy --keyring-provider --upgrade-package
			--resolution --prerelease --fork-strategy --exclude-newer --exclude-newer-package --reinstall-package --link-mode
			--no-build-package --no-binary-package --refresh-package --color`,
		selects: "--from", adds: "--with --with-editable", sources: "--index --default-index --index-url --extra-index-url --find-links",
		redirects: `--with-requirements --constraints --build-constraints --overrides --env-file --config-setting --cache-dir
			--allow-insecure-host --directory --project --config-file`,
	}
}

func pipx() grammar {
	return grammar{
		programs: []string{"pipx"}, verbs: []string{"run"}, registry: PyPI, clusters: true, separator: "==",
		short:    map[string]string{"-i": "--index-url", "-q": "--quiet", "-v": "--verbose"},
		switches: "--quiet --verbose --no-cache --fetch-missing-python --system-site-packages", valued: "--python",
		selects: "--spec", adds: "--with", sources: "--index-url", redirects: "--pip-args",
	}
}

func containerEngine() grammar {
	return grammar{
		programs: []string{"docker", "podman"}, verbs: []string{"run", "container run"}, registry: OCI, engine: true, clusters: true,
		short: map[string]string{
			"-i": "--interactive", "-t": "--tty", "-d": "--detach", "-e": "--env", "-v": "--volume",
			"-p": "--publish", "-P": "--publish-all",
			"-q": "--quiet", "-u": "--user", "-w": "--workdir", "-m": "--memory", "-l": "--label", "-h": "--hostname", "-a": "--attach",
			"-H": "--host", "-D": "--debug",
		},
		switches: `--interactive --tty --detach --rm --init --privileged --publish-all --quiet --read-only --sig-proxy --no-healthcheck
			--oom-kill-disable --disable-content-trust --use-api-socket --debug --tls --tlsverify
			--env-host --http-proxy --no-hosts --no-hostname --passwd --read-only-tmpfs --replace --rmi --tls-verify
			--unsetenv-all --remote`,
		valued: `--env --env-file --volume --mount --tmpfs --volumes-from --publish --expose --name --network --net --network-alias
			--add-host --dns --user --userns --group-add --workdir --memory --memory-swap --cpus --gpus --device --shm-size --pids-limit
			--ulimit --label --hostname --attach --platform --pull --cap-add --cap-drop --security-opt --ipc --pid --restart --secret
			--log-driver --log-opt --log-level --stop-signal --stop-timeout`,
		redirects: "--entrypoint --host --context --config --connection --url --runtime",
	}
}

func dnx() grammar {
	return grammar{
		programs: []string{"dnx"}, registry: NuGet, interspersed: true,
		short:    map[string]string{"-y": "--yes", "-v": "--verbosity"},
		switches: "--yes --prerelease --allow-roll-forward", valued: "--verbosity --version",
		sources: "--source --add-source", redirects: "--configfile",
	}
}
