version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    staticcheck:
      dot-import-whitelist: [github.com/firedrill/firedrill/target/document/documenttest]
    revive:
      rules:
        - {name: exported}
        - {name: package-comments}
        - {name: context-as-argument}
        - {name: error-return}
        - {name: indent-error-flow}
        - {name: redefines-builtin-id}
        - {name: var-naming}
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
