- id: contextecho-scan
  name: Look for credentials
  description: Stops a commit that holds a key, a token or a password. It prints no value and uses no network.
  entry: contextecho-donate scan
  language: python
  types: [text]
  require_serial: true
  # `scan` never opens an agent's own settings, and would say so by failing.
  exclude: (^|/)\.(claude|codex|copilot|gemini)/(settings|config|mcp)[^/]*$
