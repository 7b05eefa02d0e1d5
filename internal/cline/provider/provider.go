// Package provider finds out whose models Cline is set to use. Cline sends each tool's schema to
// the provider unchanged, and each provider refuses other things.
package provider

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/platform"
)

// Name is the maker of a model, whose rules hold also behind a gateway such as OpenRouter.
type Name string

// The providers whose rules are known, and Other for all the rest.
const (
	OpenAI    Name = "OpenAI"
	Anthropic Name = "Anthropic"
	Gemini    Name = "Gemini"
	Other     Name = "another provider"
)

const (
	// OpenAIToolLimit is the most tools that OpenAI takes in one request.
	OpenAIToolLimit = 128
	// ClineTools is how many tools of its own the CLI adds, with its tools for teams of agents.
	ClineTools = 26
)

// InUse returns the providers that the CLI and the extension are set to use, or none if Cline has
// not been set up. It reads the names of providers and models, and nothing else.
func InUse(env platform.Env) []Name {
	var names []Name
	add := func(id, model string) {
		if name := identify(id, model); id != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}

	usual := env.Join(env.ClineDataDir(), "settings", "providers.json")
	settings := readJSON(cmp.Or(env.Get("CLINE_PROVIDER_SETTINGS_PATH"), usual))
	lastUsed := settings.Get("lastUsedProvider").Str
	add(lastUsed, settings.Get("providers."+gjson.Escape(lastUsed)+".settings.model").Str)

	state := readJSON(env.Join(env.ClineDataDir(), "globalState.json"))
	for _, mode := range []string{"actMode", "planMode"} {
		id := state.Get(mode + "ApiProvider").Str
		add(id, state.Get(mode+modelKey(id)).Str)
	}
	return names
}

// modelKey returns the end of the key under which the extension keeps a provider's model.
func modelKey(id string) string {
	keys := map[string]string{
		"cline":      "ClineModelId",
		"openrouter": "OpenRouterModelId",
		"openai":     "OpenAiModelId",
		"litellm":    "LiteLlmModelId",
		"requesty":   "RequestyModelId",
	}
	return cmp.Or(keys[id], "ApiModelId")
}

func identify(id, model string) Name {
	model = strings.ToLower(model)
	isOpenWeights := strings.Contains(model, "gpt-oss") // Others host it, under their own rules.
	switch {
	case id == "ollama" || id == "lmstudio":
		return Other
	case id == "anthropic" || id == "claude-code":
		return Anthropic
	case id == "gemini":
		return Gemini
	case id == "openai-native" || strings.HasPrefix(id, "openai-codex"):
		return OpenAI
	case strings.Contains(model, "claude"):
		return Anthropic
	case strings.Contains(model, "gemini"):
		return Gemini
	case !isOpenWeights && (strings.HasPrefix(model, "openai/") || strings.HasPrefix(model, "gpt-")):
		return OpenAI
	}
	return Other
}

// readJSON returns an empty result for a file that is missing or damaged.
func readJSON(path string) gjson.Result {
	data, err := platform.ReadFile(path)
	if err != nil || !json.Valid(data) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(data)
}
