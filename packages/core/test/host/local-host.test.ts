import { localHost } from "../../src/index.js";
import { describeHost } from "../support/host-suite.js";

describeHost("the local host", () => localHost());
describeHost("the local host without /proc", () => localHost({ proc: false }));
