import { setFlagsFromString } from 'node:v8';

// graphql-js reads this as it loads, and is otherwise slower for the sake of checks that only help its developers.
process.env.NODE_ENV ||= 'production';

// On a large machine V8 lets garbage reach four times the live heap before it collects.
setFlagsFromString('--heap-growing-percent=100');
