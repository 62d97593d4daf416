@echo off
node "%~dp0..\dist\bundle\main.cjs" export %*
exit /b %ERRORLEVEL%
