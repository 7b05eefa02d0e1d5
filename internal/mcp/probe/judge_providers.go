package probe

import (
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/cline/provider"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// ProviderFindings is what Verify would say of a saved entry's schemas, from its remembered tools.
func ProviderFindings(env platform.Env, outer config.Server, tools toolset.List) []diag.Finding {
	target := Target{Server: outer, saved: true}
	seen := observation{launch: newLaunch(env, target, host.MostLenient)}
	findings := seen.providerFindings(tools)
	for i := range findings {
		findings[i].Server = outer.Name
	}
	return findings
}

// providerFindings reports the schemas over which the model's provider would refuse every request.
func (o *observation) providerFindings(tools toolset.List) []diag.Finding {
	const mostReported = 5
	if spec, isWrapped, _ := wrap.Read(o.Server); isWrapped {
		tools = toolset.NewOffer(o.env, spec).Of(tools)
	}
	inUse := provider.InUse(o.env)
	var findings []diag.Finding
	for _, tool := range tools {
		for _, fault := range tool.Faults() {
			if finding, matters := o.providerFinding(tool, fault, inUse); matters {
				findings = append(findings, finding)
			}
		}
	}
	// The worst come first, so that the bound never hides them.
	urgency := func(f diag.Finding) int {
		order := []diag.Severity{diag.SeverityError, diag.SeverityWarning, diag.SeverityNote}
		return slices.Index(order, f.Severity)
	}
	slices.SortStableFunc(findings, func(a, b diag.Finding) int { return urgency(a) - urgency(b) })
	return findings[:min(len(findings), mostReported)]
}

func (o *observation) providerFinding(
	tool toolset.Tool, fault toolset.Fault, inUse []provider.Name,
) (finding diag.Finding, matters bool) {
	refusing := slices.DeleteFunc(slices.Clone(fault.Providers), func(name provider.Name) bool {
		return !slices.Contains(inUse, name)
	})
	var severity diag.Severity
	var effect string
	switch {
	case len(refusing) > 0 && !fault.Repairable:
		severity = diag.SeverityNote
		effect = "which Gemini, the provider that Cline is set to use, may refuse or leave empty"
	case len(refusing) == 1 && refusing[0] == provider.Gemini: // Only its older API is that strict.
		severity = diag.SeverityWarning
		effect = "so Gemini, which Cline is set to use, may refuse every request"
	case len(refusing) > 0:
		severity = diag.SeverityError
		effect = fmt.Sprintf("so %s, which Cline is set to use, refuses every request", refusing[0])
	case !fault.Repairable:
		return diag.Finding{}, false
	case len(inUse) == 0 || slices.Contains(inUse, provider.Other):
		severity = diag.SeverityWarning
		if len(inUse) > 0 {
			severity = diag.SeverityNote
		}
		effect = "so every request may fail with a model of " + anyOf(fault.Providers)
	default:
		return diag.Finding{}, false
	}

	message := fmt.Sprintf("in the tool %q, %s %s, %s",
		o.quote(tool.Name()), o.quote(fault.Field), o.quote(fault.Problem), effect)
	finding = ruleProviderSchema.Finding(nil, message, "correct the schema in the server")
	finding.Severity = severity
	if fault.Repairable {
		return o.offerProxy(finding, "repair it"), true
	}
	finding.Hint = "if calls fail, hide the tool with: " + o.denyCommand(tool)
	return finding, true
}

func anyOf(providers []provider.Name) string {
	names := make([]string, len(providers))
	for i, name := range providers {
		names[i] = string(name)
	}
	return strings.Join(names, " or ")
}
