# Installs contextecho-donate into one folder of your cache, and runs it with the arguments given.
# It needs no administrator, and changes neither PATH nor any profile. For Windows PowerShell 5.1 and PowerShell 7.
#
# PowerShell parses a whole block before it runs any of it, so a cut download does nothing. The block also keeps
# its names out of the session that it is piped into.
& {
    param([string] $ScriptPath, [object[]] $Arguments)

    $defaultSpec = '' # PUBLISHER: the git URL or path to install from
    $defaultRelay = '' # PUBLISHER: the relay's address, if there is one

    # Not every dependency is built for Windows on Arm, which runs a Python for x86-64 too.
    $pythons = if ($env:PROCESSOR_IDENTIFIER -like 'ARM*') { 'cpython-3.13-windows-x86_64-none' } else { '>=3.10,<3.15' }
    $onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
    $bin, $exe = if ($onWindows) { 'Scripts', '.exe' } else { 'bin', '' }
    $ErrorActionPreference = 'Continue' # 5.1 takes a program's standard error for a failure
    $savedVariables = @{}
    if ($ScriptPath -notlike '*run-donate.ps1') { $ScriptPath = '' } # piped in by some other script

    function Say([string[]] $Lines) { $Lines | ForEach-Object { [Console]::Error.WriteLine($_) } }

    function Set-ForNow([string] $Name, [string] $Value) {
        if (-not $savedVariables.ContainsKey($Name)) {
            $savedVariables[$Name] = [Environment]::GetEnvironmentVariable($Name)
        }
        Set-Item "env:$Name" $Value
    }

    function Restore-Variables {
        foreach ($name in $savedVariables.Keys) { Set-Item "env:$name" $savedVariables[$name] }
        $savedVariables.Clear()
    }

    function Test-Runs([string] $Program, [string[]] $Options) {
        if (-not (Get-Command $Program -CommandType Application -ErrorAction Ignore)) { return $false }
        try { & $Program @Options *> $null; $LASTEXITCODE -eq 0 } catch { $false }
    }

    function Get-Digest([string[]] $Lines) {
        $bytes = [Text.Encoding]::UTF8.GetBytes($Lines -join "`n")
        [Convert]::ToBase64String([Security.Cryptography.SHA256]::Create().ComputeHash($bytes))
    }

    function Get-Root {
        $cache = if ($env:CONTEXTECHO_CACHE_DIR) { $env:CONTEXTECHO_CACHE_DIR }
        elseif ($onWindows) { "$env:LOCALAPPDATA\contextecho-donate\Cache" }
        elseif ($env:XDG_CACHE_HOME) { "$env:XDG_CACHE_HOME/contextecho-donate" }
        elseif ($IsMacOS) { "$HOME/Library/Caches/contextecho-donate" }
        else { "$HOME/.cache/contextecho-donate" }
        $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath((Join-Path $cache 'install'))
    }

    function Get-Spec {
        $spec = $env:CONTEXTECHO_DONATE_SPEC
        if (-not $spec -and $ScriptPath) {
            $clone = Split-Path (Split-Path $ScriptPath)
            $project = Get-Content -LiteralPath "$clone/pyproject.toml" -ErrorAction Ignore
            if ($project -contains 'name = "contextecho-donate"') { $spec = $clone }
        }
        if (-not $spec) { $spec = $defaultSpec }
        if (-not $spec) {
            Say 'This copy of the script does not say where to install from.',
            "Set CONTEXTECHO_DONATE_SPEC to the project's git URL, or to the path of a clone, and run it again."
        }
        elseif ($spec -match '^(git\+\w+://|file://|https://.*\.(whl|tar\.gz|zip)$)') { $spec }
        elseif ($spec -match '^(https|ssh)://') { "git+$spec" }
        elseif (Test-Path -LiteralPath $spec) { (Resolve-Path -LiteralPath $spec).ProviderPath }
        else {
            # Anything else would be looked up on a package index, where this project's name is not ours.
            Say 'CONTEXTECHO_DONATE_SPEC is neither a path that exists nor a git URL.',
            'Set it to a clone, a wheel, or an address like git+https://example.org/contextecho-donate.git'
        }
    }

    # Something that changes when the source does, or nothing if the source is out of reach.
    function Get-SourceState([string] $Spec) {
        if ($Spec -match '^git\+(\w+://[^/]*/[^@#]*)') {
            Set-ForNow GIT_TERMINAL_PROMPT 0
            try { $refs = git ls-remote --heads --tags $Matches[1] 2> $null } catch { return '' }
            if ($LASTEXITCODE) { return '' } else { return Get-Digest $refs }
        }
        if ($Spec -match '^\w+://') { return Get-Date -Format 'yyyy-MM-dd' }
        $files = @(Get-Item -LiteralPath $Spec)
        if ($files[0].PSIsContainer) {
            $packages = Get-ChildItem -LiteralPath $Spec -Directory | Get-ChildItem -Directory -Filter 'contextecho_*'
            $files = @($packages | Get-ChildItem -Recurse -File | Where-Object Extension -NE '.pyc') +
            @(Get-ChildItem -LiteralPath $Spec | Where-Object Name -In 'pyproject.toml', 'requirements.lock')
        }
        Get-Digest ($files | ForEach-Object { "$($_.FullName) $($_.Length) $($_.LastWriteTimeUtc.Ticks)" })
    }

    function Find-Uv([string] $Root) {
        'uv', "$Root/uv/bin/uv$exe", "$Root/uv/Scripts/uv$exe" |
            Where-Object { Test-Runs $_ '--version' } | Select-Object -First 1
    }

    function Get-Uv([string] $Root) {
        if ($uv = Find-Uv $Root) { return $uv }
        foreach ($python in 'py', 'python3', 'python') {
            if (-not (Test-Runs $python '-m', 'pip', '--version')) { continue }
            Say 'Fetching uv, the installer, with pip.'
            Set-ForNow PIP_USER 0
            Set-ForNow PIP_REQUIRE_VIRTUALENV 0
            Set-ForNow PIP_ROOT_USER_ACTION ignore
            & $python -m pip install --quiet --no-cache-dir --disable-pip-version-check --only-binary ':all:' `
                --upgrade --target "$Root/uv" uv | Out-Null
            if ($uv = Find-Uv $Root) { return $uv }
        }
        $installer = if ($onWindows) { 'install.ps1' } else { 'install.sh' }
        Say "Fetching uv, the installer, from https://astral.sh/uv/$installer"
        Invoke-WebRequest "https://astral.sh/uv/$installer" -OutFile "$Root/$installer" -UseBasicParsing -ErrorAction Stop
        Set-ForNow UV_UNMANAGED_INSTALL "$Root/uv/bin"
        Set-ForNow UV_NO_MODIFY_PATH 1
        if ($onWindows) { powershell -NoProfile -ExecutionPolicy Bypass -File "$Root/$installer" | Out-Null }
        else { sh "$Root/$installer" --quiet | Out-Null }
        if ($uv = Find-Uv $Root) { return $uv }
        throw 'Could not get uv. Install it (https://docs.astral.sh/uv/) and run this again.'
    }

    function Install-Program([string] $Spec, [string] $Root) {
        Say 'Installing contextecho-donate and the packages it needs, with Python too if you have none from 3.10 to 3.14.',
        "  from: $($Spec -replace '://[^/]*@', '://')", "  into: $Root",
        "To run it later: & '$Root/env/$bin/contextecho-donate$exe'",
        "To remove it all: Remove-Item -Recurse -Force '$Root'"
        [void] [IO.Directory]::CreateDirectory($Root)
        Push-Location -LiteralPath $Root # away from any project whose settings would steer uv
        try {
            $uv = Get-Uv $Root
            if (-not $env:UV_CACHE_DIR) { Set-ForNow UV_CACHE_DIR "$Root/downloads" }
            if (-not $env:UV_PYTHON_INSTALL_DIR) { Set-ForNow UV_PYTHON_INSTALL_DIR "$Root/python" }
            Remove-Item 'installed' -ErrorAction Ignore
            if (-not (Test-Runs "$Root/env/$bin/python$exe" '--version')) {
                Remove-Item 'env' -Recurse -Force -ErrorAction Ignore
                & $uv venv --quiet --no-project --python $pythons env
                if ($LASTEXITCODE) { throw 'uv could not set up Python.' }
            }
            & $uv pip install --quiet --python "$Root/env" --no-deps --reinstall-package contextecho-donate $Spec
            if ($LASTEXITCODE) { throw 'uv could not install the program.' }
            if (Test-Runs "$Root/env/$bin/python$exe" '-I', '-c', 'import contextecho_donate.machine') {
                # It says why this machine will not do, or writes both lists.
                & "$Root/env/$bin/python$exe" -I -m contextecho_donate.machine
                if ($LASTEXITCODE) { throw 'The program cannot be installed here.' }
                & $uv pip install --quiet --python "$Root/env" --only-binary ':all:' --constraint locked.txt -r needed.txt
            }
            else { & $uv pip install --quiet --python "$Root/env" $Spec } # an early release, which does not carry its versions
            if ($LASTEXITCODE) { throw 'uv could not install the packages that the program needs.' }
        }
        finally { Pop-Location }
    }

    function Update-Program([string] $Spec, [string] $Root) {
        $wanted = (Get-Digest $Spec), (Get-SourceState $Spec)
        $installed = @(Get-Content -LiteralPath "$Root/installed" -ErrorAction Ignore)
        if ($installed[0] -ceq $wanted[0] -and (Test-Runs "$Root/env/$bin/python$exe" '--version')) {
            if ($installed[1] -ceq $wanted[1]) { return }
            if (-not $wanted[1]) { return Say 'Could not look for a newer version.' }
        }
        Install-Program $Spec $Root
        Set-Content -LiteralPath "$Root/installed" $wanted
    }

    $code, $root = 2, (Get-Root)
    if ($spec = Get-Spec) {
        try {
            Update-Program $spec $root
            Restore-Variables
            if ($defaultRelay -and -not $env:CONTEXTECHO_RELAY_URL) { Set-ForNow CONTEXTECHO_RELAY_URL $defaultRelay }
            # PowerShell reads `--scrub a,b` as a list.
            $words = @($Arguments | ForEach-Object { $_ -join ',' })
            & "$root/env/$bin/contextecho-donate$exe" @words
            $code = $LASTEXITCODE
        }
        catch {
            Say "$_", "The installation failed. Nothing outside $root was changed."
            $code = 1
        }
        finally { Restore-Variables }
    }
    # `exit` would close the window of someone who piped this in.
    if ($ScriptPath) { exit $code } else { $global:LASTEXITCODE = $code }
} $MyInvocation.MyCommand.Path $args
