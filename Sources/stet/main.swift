import StetShell
