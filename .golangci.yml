version: "2"

run:
  build-tags: [tools]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - lll
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G104 # errcheck's job
        # Reading the files, starting the programs and dialling the servers that the person names is the product.
        - G204
        - G304
        - G702
        - G703
        - G704
        # Projects and skills are meant to be shared; tests check the modes of what is private.
        - G301
        - G302
        - G306
    lll:
      line-length: 140
      tab-width: 4
    nolintlint:
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: exported
          disabled: true
  exclusions:
    rules:
      - linters: [errcheck]
        source: '^\s*defer .*\.(Close|Remove|RemoveAll)\('
      - linters: [gosec, gocognit, unparam]
        path: _test\.go$
      - linters: [gosec] # the tests' own servers, on loopback
        path: ^internal/(testutil|e2e)/

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [clinectl]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
