// All of the build that follows the compiler.
import './complete-library.js';
import './bundle.js';
