@echo off
node "%~dp0..\dist\main.js" export %*
exit /b %ERRORLEVEL%
