@echo off
node "%~dp0..\dist\main.js" import %*
exit /b %ERRORLEVEL%
