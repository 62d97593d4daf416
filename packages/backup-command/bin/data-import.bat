@echo off
node "%~dp0..\dist\bundle\main.cjs" import %*
exit /b %ERRORLEVEL%
