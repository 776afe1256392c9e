@rem The `exec` of package.json's scripts, for Windows. Elsewhere it makes npm's signals reach Node rather than a shell.
@%*
